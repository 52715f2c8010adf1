import { uptimeMs } from "../../core/deadline.ts";
import { BethinkError, messageOf } from "../../core/errors.ts";
import type { Json } from "../../core/memory.ts";
import { capture, checkpoint } from "../../features/capture/operations.ts";
import { logRecord } from "../../features/unasked/operations/log-record.ts";
import { redact, redactJson } from "../../memory/redact.ts";
import type { Call, Operation } from "../../operations/operation.ts";
import type { HookFiles, PendingCapture } from "../../services/hook-files.ts";

/** The time that one hook may spend retrying captures that earlier hooks could not store. */
const BACKLOG_MS = 200;

export interface StoreAccess {
  /** Opens the store if that is needed. */
  call(): Promise<Call>;
  close?(): Promise<void>;
  /** Whether this process may write to a scope. Absent if it may write to all of them. */
  reaches?(scope: string): boolean;
}

/** Keeps a failure for the next session to report. Its message may quote what was said, so it is redacted. */
export async function recordFailure(files: HookFiles, what: string, error: unknown): Promise<void> {
  files.recordFailure(`${what} ${(await redact(messageOf(error))).text}`);
}

/** A hook's connection to the store. Writes are queued, and saved to disk for a retry if they fail. */
export class Link {
  readonly #store: StoreAccess;
  readonly #files: HookFiles;
  readonly #pending: PendingCapture[] = [];

  constructor(store: StoreAccess, files: HookFiles) {
    this.#store = store;
    this.#files = files;
  }

  readonly call: Call = async (operation, input) => (await this.#store.call())(operation, input);

  /** Queues a write for `flush`. */
  write(pending: PendingCapture): void {
    this.#pending.push(pending);
  }

  async flush(): Promise<void> {
    for (; this.#pending.length > 0; this.#pending.shift()) await this.#send(this.#pending[0]);
    const deadline = uptimeMs() + BACKLOG_MS;
    for (const name of this.#files.backlog()) {
      if (uptimeMs() > deadline) return;
      const pending = this.#files.unsent(name);
      // A server can write only to its own scopes, so it leaves other scopes' captures to their hooks.
      if (pending && this.#store.reaches?.(String(pending.input.scope)) === false) continue;
      if (pending) await this.#send(pending);
      this.#files.remove(name);
    }
  }

  async keepUnsent(): Promise<void> {
    for (const { operation, input } of this.#pending.splice(0)) {
      const { scope, thread, ...said } = JSON.parse(JSON.stringify(input)) as Record<string, Json>;
      this.#files.keep({ operation, input: { scope, thread, ...(await redactJson(said)).value } });
    }
  }

  async #send({ operation: name, input }: PendingCapture): Promise<void> {
    const operation: Operation =
      name === "learn-record"
        ? (await import("../../features/learn/operations/attempts.ts")).recordAttempt
        : { capture, checkpoint, "log-record": logRecord }[name];
    await this.call(operation, input).catch(async (error) => {
      // A refused capture is dropped, because a retry would fail again and block the queue.
      if (!(error instanceof BethinkError && /^(invalid|conflict)$/.test(error.code))) throw error;
      await recordFailure(this.#files, "A capture was refused.", error);
    });
  }
}
