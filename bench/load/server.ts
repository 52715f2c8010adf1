import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { Pool } from "undici";
import { cliOf } from "../harness/product.ts";
import { EMBEDDER } from "../harness/vectors.ts";

/** `bethink serve` in a process of its own, and a client of it. */
export class Server {
  readonly url: string;
  readonly key: string;
  readonly #child: ChildProcess;
  readonly #pool: Pool;

  constructor(child: ChildProcess, url: string, key: string) {
    this.#child = child;
    this.url = url;
    this.key = key;
    this.#pool = new Pool(url, { headersTimeout: 0 });
  }

  /** `key` is needed once the store has had its first. */
  static async start(
    product: string,
    store: string,
    { key = "", embedder = EMBEDDER } = {},
  ): Promise<Server> {
    const child = spawn(process.execPath, [cliOf(product), "serve", "--port=0", "--rate=1000000", "--json"], {
      env: { ...process.env, BETHINK_STORE: store, BETHINK_EMBEDDER: embedder },
      stdio: ["ignore", "pipe", "pipe"],
    });
    process.once("exit", () => child.kill("SIGKILL"));
    let lastWords = "";
    child.stderr.on("data", (chunk) => {
      lastWords = String(chunk);
    });
    for await (const line of createInterface(child.stdout)) {
      const started = JSON.parse(line);
      return new Server(child, started.url, started.key ?? key);
    }
    throw new Error(`The server did not start. ${lastWords}`);
  }

  get pid(): number {
    return this.#child.pid as number;
  }

  /** Read from outside, as a saturated server may be slow to say. */
  get residentBytes(): number {
    return 1024 * Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${this.pid}/status`, "utf8"))?.[1]);
  }

  /** `input` may be JSON that is already encoded. */
  async call<Result>(operation: string, input: object): Promise<Result> {
    const { statusCode, body } = await this.#pool.request({
      path: `/v1/${operation}`,
      method: "POST",
      headers: { authorization: `Bearer ${this.key}`, "content-type": "application/json" },
      body: Buffer.isBuffer(input) ? input : JSON.stringify(input),
    });
    const text = await body.text();
    if (statusCode !== 200) throw new Error(`${operation}: ${statusCode} ${text}`);
    return JSON.parse(text);
  }

  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    if (this.#child.kill(signal)) await once(this.#child, "exit");
  }
}
