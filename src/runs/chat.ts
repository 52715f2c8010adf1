import { fingerprint } from "../core/digest.ts";
import { BethinkError } from "../core/errors.ts";
import type { BatchFolder } from "../models/chat/batch-folder.ts";
import type { CallOptions, ChatReply, ChatRequest, Replier } from "../models/chat/types.ts";
import { RunPaused } from "./pause.ts";
import { costOf, type Price, type Spending } from "./spending.ts";
import type { Steps } from "./steps.ts";

/** A chat model as a workflow has it: each call is a step. */
export interface Chat {
  /** PROVIDER/NAME. */
  readonly name: string;
  readonly price: Price | undefined;
  readonly steps: Steps;
  /** Rejects with a `ModelError` if there is no reply to be had, and with `RunPaused` for a batch or a cap. */
  reply(key: string, request: ChatRequest, onText?: CallOptions["onText"]): Promise<ChatReply>;
}

/** Where replies come from: a server, or the results in a folder. */
export type ReplySource = { live: Replier } | { batch: BatchFolder; model: string; run: string };

export function chatOf(
  { name, price, steps }: Omit<Chat, "reply">,
  supply: ReplySource,
  spending: Spending | undefined,
): Chat {
  async function reply(
    key: string,
    request: ChatRequest,
    onText?: CallOptions["onText"],
  ): Promise<ChatReply> {
    const asked = fingerprint(request);
    let release: (() => void) | undefined;

    async function obtain(): Promise<ChatReply> {
      if ("live" in supply) {
        release = spending?.reserve(name, price, request);
        return supply.live(request, { signal: steps.signal, onText });
      }
      const id = fingerprint([supply.run, key, asked]);
      const found = supply.batch.replyTo(id, request);
      if (found) return found;
      // Never released: whatever is in the file will be paid for.
      spending?.reserve(name, price, request);
      supply.batch.queue(id, supply.model, request);
      throw new RunPaused("waiting", "It waits for batch results.");
    }

    // The journal keeps the reply and only a digest of the prompt, which may be long, and can be made again.
    const kept = await steps
      .call(key, async () => {
        const fresh = await obtain();
        return { ...fresh, model: name, asked, cost: costOf(fresh.tokens, price) };
      })
      .finally(() => release?.());
    if (kept.asked === asked) return kept;
    throw new BethinkError(
      "conflict",
      `The run cannot go on: what it would ask at the step ${key} is not what it asked before. Start a new run.`,
    );
  }
  return { name, price, steps, reply };
}
