import pLimit, { type LimitFunction } from "p-limit";
import { BethinkError } from "../core/errors.ts";
import { BatchFolder } from "../models/chat/batch-folder.ts";
import { connect } from "../models/chat/connect.ts";
import { type LiveModel, replierFor } from "../models/chat/live.ts";
import { BATCH, splitModel } from "../models/chat/providers.ts";
import { sdkClient } from "../models/chat/sdk.ts";
import { type Chat, chatOf, type ReplySource } from "../runs/chat.ts";
import { RunPaused } from "../runs/pause.ts";
import { Run, readStep } from "../runs/run.ts";
import { Spending } from "../runs/spending.ts";
import type { Steps } from "../runs/steps.ts";
import type { Database } from "../store/database.ts";
import { type Choice, choose, ownModelNamed, type Role, type RunInput } from "./chat-choice.ts";
import type { Services } from "./services.ts";

/** The chat models of one call of an operation. */
export class Chats {
  readonly #services: Services;
  readonly #input: RunInput & { results?: string[] };
  readonly #steps: Steps;
  readonly #spending: Spending | undefined;
  readonly #limit: LimitFunction;
  readonly #chats = new Map<Role, Promise<Chat | undefined>>();
  #batch: Promise<BatchFolder> | undefined;

  constructor(services: Services, input: RunInput & { results?: string[] }, steps: Steps) {
    this.#services = services;
    this.#input = input;
    this.#steps = steps;
    this.#spending = steps instanceof Run ? new Spending(input, () => steps.usage) : undefined;
    this.#limit = pLimit(steps.concurrency);
  }

  /** The model of a role: `given`, or else the configured one, if any. A resumed run gets the one that it began with. */
  optional(role: Role, given?: Choice | null): Promise<Chat | undefined> {
    const chat = this.#chats.get(role) ?? this.#open(role, given);
    this.#chats.set(role, chat);
    return chat;
  }

  async required(role: Role): Promise<Chat> {
    const chat = await this.optional(role);
    if (chat) return chat;
    throw new BethinkError(
      "invalid",
      `This needs a chat model as its ${role}. Give one with --model PROVIDER/NAME, or in the "model" setting.`,
    );
  }

  /** Writes the batch requests that are ready. If there are any, resolves to the pause that waits for them. */
  async sendBatch(): Promise<RunPaused | undefined> {
    const [opened] = await Promise.allSettled([this.#batch]);
    const sent = opened.status === "fulfilled" ? await opened.value?.write() : undefined;
    if (!sent?.requests) return undefined;
    const reason = `It waits for replies to the requests (${sent.requests}) in ${sent.files.join(", ")}. Put the results in the same folder, as a .jsonl file.`;
    return new RunPaused("waiting", reason, sent.files);
  }

  async #open(role: Role, given?: Choice | null): Promise<Chat | undefined> {
    const { config, ownChoices } = this.#services;
    const steps = this.#steps;
    const choice = await steps.step(
      choiceStep(role),
      () => given ?? choose(role, [this.#input, ownChoices, config]),
    );
    if (choice === null) return undefined;
    const { name } = choice;
    return chatOf({ name, price: config.prices?.[name], steps }, await this.#supply(choice), this.#spending);
  }

  async #supply(choice: Choice): Promise<ReplySource> {
    const { name } = choice;
    if (!name.startsWith(`${BATCH}/`)) {
      const timeoutMs = this.#services.config.timeout * 1000;
      return { live: replierFor({ name, timeoutMs, limit: this.#limit, ...(await this.#connect(choice)) }) };
    }
    const { batchDir, results = [] } = this.#input;
    if (batchDir === undefined || !(this.#steps instanceof Run)) {
      throw new BethinkError("invalid", `${name} works only in a run, and needs a folder: give --batch-dir.`);
    }
    this.#batch ??= BatchFolder.open(batchDir, this.#steps.id, results);
    return { batch: await this.#batch, model: splitModel(name).name, run: this.#steps.id };
  }

  async #connect({ name, baseUrl }: Choice): Promise<Pick<LiveModel, "generate" | "key">> {
    const own = ownModelNamed(name, this.#services.ownChoices);
    return own ? { generate: sdkClient(own) } : connect(name, baseUrl);
  }
}

/** The model that a run used for a role, if its journal still says. */
export function choiceOfRun(database: Database, run: string, role: Role): Promise<Choice | null> {
  return database.read(({ journal }) => readStep<Choice>(journal, run, choiceStep(role)));
}

function choiceStep(role: Role): string {
  return `model/${role}`;
}
