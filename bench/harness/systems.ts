import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { openSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { THREADS } from "../../src/models/local/session.ts";
import { type Driver, REPLY_CHANNEL, type Reply } from "../drivers/protocol.ts";
import type { Cache } from "./cache.ts";
import { PEERS, type Peer } from "./peers.ts";
import { ROOT } from "./product.ts";
import type { Took } from "./timing.ts";

const NO_TELEMETRY = {
  MEM0_TELEMETRY: "false",
  ANONYMIZED_TELEMETRY: "False",
  HF_HUB_DISABLE_TELEMETRY: "1",
};

/** As many as bethink and MemPalace take. PyTorch's default, one a core, spins and is slower on a busy machine. */
const MODEL_THREADS = { OMP_NUM_THREADS: String(THREADS) };

export type SystemName = "bethink" | "bethink-wasm" | Peer;

/** Installs the systems under test, and starts each in a process of its own. */
export class Systems {
  readonly #cache: Cache;
  readonly #product: string;
  readonly #running: System[] = [];

  constructor(cache: Cache, product: string) {
    this.#cache = cache;
    this.#product = product;
  }

  /** With the store in `folder` open. It runs until `stop`. */
  async start(name: SystemName, store: Parameters<Driver["open"]>[0]): Promise<System> {
    const { command, variables } = await this.#commandOf(name);
    const log = this.#cache.path(`${name}.log`);
    const output = openSync(log, "w");
    const child = spawn(command[0], command.slice(1), {
      cwd: ROOT,
      env: { ...process.env, ...NO_TELEMETRY, ...MODEL_THREADS, ...variables },
      stdio: ["pipe", output, output, "pipe"],
    });
    const system = new System(child, log);
    this.#running.push(system);
    await system.call("open", store);
    return system;
  }

  async stop(): Promise<void> {
    await Promise.all(this.#running.splice(0).map((system) => system.stop()));
  }

  async #commandOf(name: SystemName): Promise<{ command: string[]; variables?: object }> {
    const driver = (file: string): string => join(ROOT, "bench/drivers", file);
    const node = [process.execPath, "--import", "tsx"];
    if (name === "bethink" || name === "bethink-wasm") {
      const variables = { BETHINK_RUNTIME: name === "bethink" ? undefined : "wasm" };
      return { command: [...node, driver("bethink.ts"), this.#product], variables };
    }
    const {
      installation,
      driver: [file, ...options],
    } = PEERS[name];
    const { packages, install } = installation;
    const folder = await this.#cache.folder(installation.folder, packages.join(" "), (empty) =>
      install(empty, packages),
    );
    const home = join(folder, "home");
    if (name === "mem0") {
      const variables = { MEM0_DIR: home };
      return { command: [...node, driver(file), folder], variables };
    }
    const variables = { MEMPALACE_CONFIG_DIR: home, PYTHONPYCACHEPREFIX: join(folder, "bytecode") };
    return { command: [join(folder, "bin/python"), driver(file), ...options], variables };
  }
}

export class System {
  /** The most bytes that were resident after any call. */
  resident = 0;
  readonly #child: ChildProcess;
  readonly #exit: Promise<unknown>;
  readonly #replies: AsyncIterator<string>;
  readonly #log: string;

  constructor(child: ChildProcess, log: string) {
    this.#child = child;
    this.#exit = once(child, "exit");
    this.#replies = createInterface({ input: child.stdio[REPLY_CHANNEL] as Readable })[
      Symbol.asyncIterator
    ]();
    this.#log = log;
  }

  async call<Call extends keyof Driver>(
    call: Call,
    ...[input]: Parameters<Driver[Call]>
  ): Promise<{ result: Awaited<ReturnType<Driver[Call]>>; took: Took }> {
    this.#child.stdin?.write(`${JSON.stringify({ call, input })}\n`);
    const { done, value } = await this.#replies.next();
    if (done) throw new Error(`A system under test stopped. See ${this.#log}.`);
    const reply: Reply<Awaited<ReturnType<Driver[Call]>>> = JSON.parse(value);
    if ("error" in reply) throw new Error(`${reply.error}\nSee also ${this.#log}.`);
    this.resident = Math.max(this.resident, reply.resident ?? 0);
    return reply;
  }

  /** A search that finds nothing is a fault, not a good time. */
  async timeSearch(input: Parameters<Driver["search"]>[0]): Promise<Took> {
    const { result, took } = await this.call("search", input);
    if (result.length === 0) throw new Error(`Nothing was found for ${JSON.stringify(input)}.`);
    return took;
  }

  async stop(): Promise<void> {
    if (this.#child.exitCode === null && this.#child.signalCode === null) await this.call("close");
    this.#child.stdin?.end();
    await this.#exit;
  }
}
