import type { Database, Erasure } from "../store/database.ts";

const RETRY_EVERY_MS = 1_000;

/** Scrubs erased data from disk in the background, whichever process erased it. */
export class Scrubbing {
  readonly #database: Database;
  readonly #timer: NodeJS.Timeout;
  #background: Promise<unknown> | undefined;

  constructor(database: Database) {
    this.#database = database;
    this.#timer = setInterval(() => this.#finish(), RETRY_EVERY_MS).unref();
  }

  /** Scrubs now. If the result is `pending`, the scrub continues in the background. */
  scrub(): Promise<Erasure> {
    return this.#database.scrub();
  }

  /** Finishes any pending scrub. If a reader blocks it, the next process to open the store finishes it. */
  async close(): Promise<void> {
    clearInterval(this.#timer);
    await this.#background;
    await this.#finish();
  }

  /** Failures are ignored: the scrub stays pending, `status` shows that, and it is tried again. */
  #finish(): Promise<unknown> {
    this.#background ??= Promise.allSettled([this.#database.scrub()]).then(() => {
      this.#background = undefined;
    });
    return this.#background;
  }
}
