import { fingerprint } from "../core/digest.ts";
import { BethinkError } from "../core/errors.ts";
import type { BatchFolder } from "../models/chat/batch-folder.ts";
import type { CallOptions, ChatReply, ChatRequest, Replier } from "../models/chat/types.ts";
import { RunPaused } from "./pause.ts";
import { costOf, type Price, type Spending } from "./spending.ts";
import type { Steps } from "./steps.ts";

/** A chat model for use in a workflow. Each call is a journaled step. */
export interface Chat {
  /** PROVIDER/NAME. */
  readonly name: string;
  readonly price: Price | undefined;
  readonly steps: Steps;
  /** Rejects with a `ModelError` if the model gives no reply, and with `RunPaused` for a batch or a cap. */
  reply(key: string, request: ChatRequest, onText?: CallOptions["onText"]): Promise<ChatReply>;
}

/** Where replies come from: a server, or the results in a folder. */
export type ReplySource = { live: Replier } | { batch: BatchFolder; model: string; run: string };

export function chatOf(
  { name, price, steps }: Omit<Chat, "reply">,
  source: ReplySource,
  spending: Spending | undefined,
): Chat {
  async function reply(
    key: string,
    request: ChatRequest,
    onText?: CallOptions["onText"],
  ): Promise<ChatReply> {
    const requestDigest = fingerprint(request);
    let release: (() => void) | undefined;

    async function obtain(): Promise<ChatReply> {
      if ("live" in source) {
        release = spending?.reserve(name, price, request);
        return source.live(request, { signal: steps.signal, onText });
      }
      const id = fingerprint([source.run, key, requestDigest]);
      const found = source.batch.replyTo(id, request);
      if (found) return found;
      // This reservation is never released, because every request in the batch file will be paid for.
      spending?.reserve(name, price, request);
      source.batch.queue(id, source.model, request);
      throw new RunPaused("waiting", "It waits for batch results.");
    }

    // The journal keeps the reply and only a digest of the prompt, which may be long, and can be made again.
    const saved = await steps
      .call(key, async () => {
        const fresh = await obtain();
        return { ...fresh, model: name, asked: requestDigest, cost: costOf(fresh.tokens, price) };
      })
      .finally(() => release?.());
    if (saved.asked === requestDigest) return saved;
    throw new BethinkError(
      "conflict",
      `The run cannot go on: what it would ask at the step ${key} is not what it asked before. Start a new run.`,
    );
  }
  return { name, price, steps, reply };
}
