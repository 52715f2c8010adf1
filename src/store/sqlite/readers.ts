import type { Transact } from "../sql/engine.ts";
import { IN_MEMORY, SETTINGS } from "./connection.ts";
import { SealedConnection } from "./sealed.ts";

/**
 * Keeps reads from waiting for a write. A long write yields to the event loop while it holds the store's
 * connection, so a read that arrives meanwhile goes to a second one, and sees what was last committed.
 */
export class Readers {
  readonly #main: SealedConnection;
  #spare: Promise<SealedConnection> | undefined;
  #isWriting = false;

  constructor(main: SealedConnection) {
    this.#main = main;
  }

  readonly read: Transact = async (work) => {
    const connection = this.#isWriting ? await this.#openSpare() : this.#main;
    return connection.read(() => work(connection));
  };

  /** Does the work of a write transaction that has begun on the main connection. */
  async beside<T>(write: () => T | Promise<T>): Promise<T> {
    this.#isWriting = this.#main.path !== IN_MEMORY;
    try {
      return await write();
    } finally {
      this.#isWriting = false;
    }
  }

  /** Closes both connections. The main one goes first, as a write that it still has to do may open the other. */
  async close(): Promise<void> {
    await this.#main.close();
    await (await this.#spare)?.close();
  }

  #openSpare(): Promise<SealedConnection> {
    this.#spare ??= connect(this.#main.path).catch(() => {
      // Without a second connection, as when the process has no file handles left, the read waits its turn.
      this.#spare = undefined;
      return this.#main;
    });
    return this.#spare;
  }
}

async function connect(path: string): Promise<SealedConnection> {
  const connection = new SealedConnection(path);
  await connection.exclusive(() => connection.exec(SETTINGS));
  return connection;
}
