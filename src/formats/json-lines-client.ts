import type { ChildProcessByStdio } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import { type JsonLine, readJsonLines } from "./json-lines.ts";

type Child = ChildProcessByStdio<Writable, Readable, Readable | null>;

const GRACE_MS = 2_000;

/** Talks to a child process that answers each line of JSON on its stdin with one line of JSON on its stdout. */
export class JsonLinesClient {
  readonly #child: Child;
  readonly #replies: AsyncIterator<JsonLine>;
  readonly #timeoutSeconds: number;
  readonly #signal: AbortSignal | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  readonly #fail = (error: Error): void => void this.#child.stdout.destroy(error);
  readonly #abort = (): void => this.#fail(this.#signal?.reason);

  constructor(child: Child, timeoutSeconds: number, signal?: AbortSignal) {
    this.#child = child;
    this.#replies = readJsonLines(child.stdout, "Its output");
    this.#timeoutSeconds = timeoutSeconds;
    this.#signal = signal;
    child.on("error", this.#fail);
    // A broken pipe is reported by `ask`, when the reply does not come.
    child.stdin.on("error", () => undefined);
    child.stdout.on("error", () => undefined);
    signal?.addEventListener("abort", this.#abort);
  }

  /**
   * Sends a request once those before it are answered. Rejects if the reply is late, missing or not JSON, and then
   * every later request fails too. The messages call the program "it", so the caller should name it.
   */
  ask(request: object): Promise<unknown> {
    const reply = this.#queue.then(() => this.#exchange(request));
    this.#queue = Promise.allSettled([reply]);
    return reply;
  }

  async #exchange(request: object): Promise<unknown> {
    const late = `No reply came in ${this.#timeoutSeconds} seconds. Does it flush its output?`;
    const timer = setTimeout(() => this.#fail(new Error(late)), this.#timeoutSeconds * 1000);
    try {
      this.#child.stdin.write(`${JSON.stringify(request)}\n`);
      const next = await this.#replies.next();
      if (next.done) throw new Error("It ended without a reply.");
      return next.value.value;
    } finally {
      clearTimeout(timer);
    }
  }

  /** Closes the program's input, and sends it `killSignal` if it is still running two seconds later. */
  close(killSignal: NodeJS.Signals = "SIGTERM"): void {
    this.#signal?.removeEventListener("abort", this.#abort);
    this.#child.stdin.end();
    this.#child.stdout.destroy();
    setTimeout(() => {
      this.#child.kill(killSignal);
      this.#child.stderr?.destroy();
    }, GRACE_MS).unref();
  }
}
