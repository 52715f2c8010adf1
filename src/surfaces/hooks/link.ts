import { uptimeMs } from "../../core/deadline.ts";
import { BethinkError } from "../../core/errors.ts";
import type { Json } from "../../core/memory.ts";
import { capture, checkpoint } from "../../features/capture/operations.ts";
import { redactJson } from "../../memory/redact.ts";
import type { Call, Operation } from "../../operations/operation.ts";
import type { HookFiles, PendingCapture } from "../../services/hook-files.ts";

/** How long one hook spends on what earlier ones could not store. */
const BACKLOG_MS = 200;

export interface StoreAccess {
  /** Opens the store if that is needed. */
  call(): Promise<Call>;
  close?(): Promise<void>;
  /** Missing where every scope can be written to. */
  reaches?(scope: string): boolean;
}

/** A hook's way to the store, which loses no write. */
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
  write(unsent: PendingCapture): void {
    this.#pending.push(unsent);
  }

  async flush(): Promise<void> {
    for (; this.#pending.length > 0; this.#pending.shift()) await this.#send(this.#pending[0]);
    const deadline = uptimeMs() + BACKLOG_MS;
    for (const name of this.#files.backlog()) {
      if (uptimeMs() > deadline) return;
      const unsent = this.#files.unsent(name);
      // A server is bound to its own scopes, and leaves what waits for others to their hooks.
      if (unsent && this.#store.reaches?.(String(unsent.input.scope)) === false) continue;
      if (unsent) await this.#send(unsent);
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
        : { capture, checkpoint }[name];
    await this.call(operation, input).catch((error) => {
      // Trying again would not help, and would hold up all that waits behind it.
      if (!(error instanceof BethinkError && /^(invalid|conflict)$/.test(error.code))) throw error;
      this.#files.recordFailure(`A capture was refused. ${error.message}`);
    });
  }
}
