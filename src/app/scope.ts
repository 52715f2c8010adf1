import type { Stream } from "../core/batches.ts";
import type { Memory } from "../core/memory.ts";
import type { AnyMessage, Fitted } from "../features/agent/fit.ts";
import type { WorkingContext } from "../features/agent/working-context.ts";
import type { Answer } from "../features/ask/ask.ts";
import type { ask } from "../features/ask/operations.ts";
import type { checkpoint, restore } from "../features/capture/operations.ts";
import { Facts } from "../features/consolidate/facade.ts";
import { Lessons } from "../features/learn/facade.ts";
import { count, history, list, recall, show } from "../features/memories/operations/read.ts";
import { remember, retire, unretire } from "../features/memories/operations/write.ts";
import { Policies } from "../features/policy/facade.ts";
import { type Reminders, type Rules, remindersOf, rulesOf } from "../features/steering/facade.ts";
import type { Message } from "../features/transfer/import-input.ts";
import { Notes } from "../features/unasked/facade.ts";
import type { dismiss, log } from "../features/unasked/operations/log.ts";
import type { brief, relevant } from "../features/unasked/operations/prompts.ts";
import { Wiki } from "../features/wiki/facade.ts";
import type { ImportOptions, ImportReceipt } from "../memory/bulk.ts";
import type { Receipt } from "../memory/remember.ts";
import type { ExportRecord } from "../memory/transfer.ts";
import type { ChatMessage } from "../models/chat/types.ts";
import { type Call, type InputOf, lazy, type ResultOf } from "../operations/operation.ts";
import type { Recollection } from "../recall/types.ts";
import type { Watch } from "../runs/run.ts";
import { forget } from "./forgetting/operations.ts";
import type { ForgetReceipt } from "./forgetting/receipt.ts";
import type { MergeReceipt } from "./merge.ts";
import type { ContextOptions } from "./working-context.ts";

export type RememberOptions = Omit<InputOf<typeof remember>, "scope" | "text">;
export type RecallOptions = Omit<InputOf<typeof recall>, "scope" | "query">;
export type AskOptions = Omit<InputOf<typeof ask>, "scope" | "question">;
export type ListOptions = Omit<InputOf<typeof list>, "scope">;
export type CountOptions = Omit<InputOf<typeof count>, "scope">;
/** One of `id`, `ids` and `all`, or conditions. */
export type ForgetTarget = Omit<InputOf<typeof forget>, "scope">;

/** One owner's memories. Nothing done here reaches another scope, but for a recall that names it in `also`. */
export class Scope {
  readonly name: string;
  /** The scope's attempts and lessons. */
  readonly learn: Lessons;
  readonly policy: Policies;
  readonly facts: Facts;
  /** The scope's standing notes. */
  readonly notes: Notes;
  /** The rules that boost or hide memories in the scope's recall. */
  readonly rules: Rules;
  readonly reminders: Reminders;
  readonly #call: Call;

  constructor(name: string, call: Call) {
    this.name = name;
    this.learn = new Lessons(name, call);
    this.policy = new Policies(name, call);
    this.facts = new Facts(name, call);
    this.notes = new Notes(name, call);
    this.rules = rulesOf(name, call);
    this.reminders = remindersOf(name, call);
    this.#call = call;
  }

  /** Stores one memory. Once this resolves, it is durable and found by recall. */
  remember(text: string, options: RememberOptions = {}): Promise<Receipt> {
    return this.#call(remember, { ...options, text, scope: this.name });
  }

  /** Stores every message, in order. After an interruption, call it again: nothing is stored twice. */
  import(
    records: Stream<Message> | Stream<ExportRecord>,
    { includeForgotten, ...watch }: ImportOptions & Watch = {},
  ): Promise<ImportReceipt> {
    return this.#call(
      lazy(import("../features/transfer/operations.ts"), "importRecords"),
      { records, includeForgotten, scope: this.name },
      watch,
    );
  }

  /** The memories that bear on a query, best first, and the same as text for a prompt. */
  recall(query: string, options: RecallOptions = {}): Promise<Recollection> {
    return this.#call(recall, { ...options, query, scope: this.name });
  }

  /** What to tell a model at the start of a conversation: pinned memories, standing notes and lessons. */
  brief(options: Omit<InputOf<typeof brief>, "scope"> = {}): Promise<ResultOf<typeof brief>> {
    return this.#call(lazy(import("../features/unasked/operations/prompts.ts"), "brief"), {
      ...options,
      scope: this.name,
    });
  }

  /** Lists what the hooks handed to an agent, newest first. */
  log(options: Omit<InputOf<typeof log>, "scope"> = {}): Promise<ResultOf<typeof log>> {
    return this.#call(lazy(import("../features/unasked/operations/log.ts"), "log"), {
      ...options,
      scope: this.name,
    });
  }

  /** Stops a memory from being handed to a model unasked. */
  dismiss(
    id: string,
    options: Omit<InputOf<typeof dismiss>, "scope" | "id"> = {},
  ): Promise<ResultOf<typeof dismiss>> {
    return this.#call(lazy(import("../features/unasked/operations/log.ts"), "dismiss"), {
      ...options,
      id,
      scope: this.name,
    });
  }

  /** What to tell a model with a prompt: the memories that probably bear on it, and nothing otherwise. */
  relevant(
    prompt: string,
    options: Omit<InputOf<typeof relevant>, "scope" | "prompt"> = {},
  ): Promise<ResultOf<typeof relevant>> {
    return this.#call(lazy(import("../features/unasked/operations/prompts.ts"), "relevant"), {
      ...options,
      prompt,
      scope: this.name,
    });
  }

  /** A brief, cited answer from memory alone. `watch.onText` streams it. With no chat model, it quotes. */
  ask(question: string, options: AskOptions = {}, watch?: Watch): Promise<Answer> {
    return this.#call(
      lazy(import("../features/ask/operations.ts"), "ask"),
      { ...options, question, scope: this.name },
      watch,
    );
  }

  /** A working context for `memoryTools`, which filters and summarises with this store's models. */
  async context(
    messages: readonly ChatMessage[] = [],
    options: ContextOptions = {},
  ): Promise<WorkingContext> {
    return (await import("./working-context.ts")).workingContext(this.#call, this.name, messages, options);
  }

  /** Keeps a conversation within `budget` tokens, as `fit` does. The policy in use, if any, decides what stays. */
  async fit<Message extends AnyMessage>(
    messages: readonly Message[],
    budget: number,
  ): Promise<Fitted<Message>> {
    return (await import("./working-context.ts")).fitIn(this.#call, this.name, messages, budget);
  }

  /** Newest first. For the next page, pass the last id as `after`. */
  list(options: ListOptions = {}): Promise<Memory[]> {
    return this.#call(list, { ...options, scope: this.name });
  }

  /** How many memories recall can give: current, not retired and not expired. */
  count(options: CountOptions = {}): Promise<number> {
    return this.#call(count, { ...options, scope: this.name });
  }

  show(id: string): Promise<Memory> {
    return this.#call(show, { id, scope: this.name });
  }

  /** Every version of a memory, oldest first. */
  history(id: string): Promise<Memory[]> {
    return this.#call(history, { id, scope: this.name });
  }

  /** Saves where a piece of work stands. Null if there was nothing to save. */
  checkpoint(workState: Omit<InputOf<typeof checkpoint>, "scope">): Promise<ResultOf<typeof checkpoint>> {
    return this.#call(lazy(import("../features/capture/operations.ts"), "checkpoint"), {
      ...workState,
      scope: this.name,
    });
  }

  restore(options: { thread?: string } = {}): Promise<ResultOf<typeof restore>> {
    return this.#call(lazy(import("../features/capture/operations.ts"), "restore"), {
      ...options,
      scope: this.name,
    });
  }

  /** Shifts a memory's rank up or down a little. */
  rate(id: string, useful: boolean): Promise<{ id: string; rating: number }> {
    return this.#call(lazy(import("../features/steering/operations.ts"), "rate"), {
      id,
      useful,
      scope: this.name,
    });
  }

  /** Hides a memory from recall until `unretire`. */
  retire(id: string): Promise<Memory> {
    return this.#call(retire, { id, scope: this.name });
  }

  unretire(id: string): Promise<Memory> {
    return this.#call(unretire, { id, scope: this.name });
  }

  /** Erases for good: every version, all that was derived from them, and their bytes on disk. */
  forget(target: ForgetTarget): Promise<ForgetReceipt> {
    return this.#call(forget, { ...target, scope: this.name });
  }

  /** Copies all that another scope holds into this one, and leaves the other as it is. */
  merge(from: string): Promise<MergeReceipt> {
    return this.#call(lazy(import("./merge.ts"), "merge"), { scope: this.name, from });
  }

  /** The wiki in this folder, or else the one that was last attached to the scope. */
  wiki(vault?: string): Wiki {
    return new Wiki(this.#call, { scope: this.name, vault });
  }

  async *export(): AsyncGenerator<ExportRecord> {
    yield* await this.#call(lazy(import("../features/transfer/operations.ts"), "exportRecords"), {
      scope: this.name,
    });
  }
}
