import { fingerprint } from "../core/digest.ts";
import { BethinkError } from "../core/errors.ts";
import type { Timestamp } from "../core/memory.ts";
import { estimator, type OnProgress, type Progress } from "../core/progress.ts";
import { localTimestamp } from "../core/time.ts";
import type { Database, Writer } from "../store/database.ts";
import type { Journal, RunRecord, RunStatus, Usage } from "../store/journal.ts";
import { renewed } from "./lease.ts";
import type { PricedReply, Steps } from "./steps.ts";

/** The scope of runs that work on the whole store. */
export const STORE_SCOPE = "@store";

/** The keys of the steps that the journal itself keeps. */
export const OWN_STEPS = {
  input: "input",
  result: "result",
  reason: "reason",
  discreetReason: "reason/discreet",
} as const;

const HEARTBEAT_MS = 2_000;

/** How a caller follows and stops a long job. */
export interface Watch {
  onProgress?: OnProgress;
  /** Called when a run starts, and when it ends. */
  onRun?: (run: { id: string; kind: string; status: RunStatus }) => void;
  /** Called with each piece of an answer, as a model writes it. */
  onText?: (text: string) => void;
  signal?: AbortSignal;
  /** Leaves the run to a worker. The call then rejects at once with `paused`, and the id of the `run`. */
  detach?: boolean;
}

/** A run that this process holds the lease of. */
export class Run implements Steps {
  readonly id: string;
  /** The run's clock: the same after a resume. */
  readonly startedAt: Timestamp;
  readonly failures: number;
  readonly concurrency: number;
  /** Aborts on the caller's signal, and when the run is cancelled or taken over. */
  readonly signal: AbortSignal;
  readonly #database: Database;
  readonly #scope: string;
  readonly #watch: Watch;
  readonly #leaseLost = new AbortController();
  readonly #heartbeat: NodeJS.Timeout;
  readonly #estimate = estimator();
  readonly #token: string | undefined;
  #usage: Usage;
  #progress: Progress | null;

  constructor(database: Database, record: RunRecord, watch: Watch, concurrency: number) {
    this.id = record.id;
    this.startedAt = record.startedAt;
    this.failures = record.failures;
    this.concurrency = concurrency;
    this.signal = AbortSignal.any([this.#leaseLost.signal, ...(watch.signal ? [watch.signal] : [])]);
    this.#database = database;
    this.#scope = record.scope;
    this.#watch = watch;
    this.#token = record.lease?.token;
    this.#usage = record.usage;
    this.#progress = record.progress;
    // A failed heartbeat is ignored, because the next step meets the same failure.
    this.#heartbeat = setInterval(
      () => Promise.allSettled([this.#write(async () => undefined)]),
      HEARTBEAT_MS,
    ).unref();
    watch.onRun?.(record);
  }

  get usage(): Usage {
    return this.#usage;
  }

  step<T>(key: string, work: () => T | Promise<T>): Promise<T> {
    return this.#replayOrRun(key, async () => {
      const value = await work();
      return this.#write((writer) => this.#save(writer, key, value));
    });
  }

  call<T extends PricedReply>(key: string, work: () => Promise<T>): Promise<T> {
    return this.#replayOrRun(key, async () => {
      const reply = await work();
      const charge = ({ usage }: RunRecord): Partial<RunRecord> => ({ usage: addUsage(usage, reply) });
      return this.#write((writer) => this.#save(writer, key, reply), charge);
    });
  }

  /** A step that writes to the store: its changes and its place in the journal are one transaction. */
  commit<T>(key: string, work: (writer: Writer) => Promise<T>): Promise<T> {
    return this.#replayOrRun(key, () =>
      this.#write(async (writer) => this.#save(writer, key, await work(writer))),
    );
  }

  async restOn(memories: { scope: string; id: string }[]): Promise<void> {
    if (memories.length > 0) await this.#write(({ journal }) => journal.restOn(this.id, memories));
  }

  /** Throws if `value` has changed since the run first reached this step. `what` names it for the user. */
  async requireSame(what: string, value: unknown): Promise<void> {
    const now = fingerprint(value);
    if ((await this.step(`same/${what}`, () => now)) === now) return;
    throw new BethinkError(
      "conflict",
      `Run ${this.id} cannot go on: ${what} has changed since it began. Put that back, or start a new run.`,
    );
  }

  /** Throws if the run has been stopped, so report only where stopping is safe. */
  readonly report = async (progress: Progress): Promise<void> => {
    this.#progress = this.#estimate(progress);
    this.#watch.onProgress?.(this.#progress);
    this.signal.throwIfAborted();
  };

  /** Releases the lease, and saves `steps`, replacing any with the same keys. */
  async end(status: RunStatus, steps: Record<string, unknown>): Promise<void> {
    clearInterval(this.#heartbeat);
    const failures = this.failures + Number(status === "failed");
    await this.#write(
      async (writer) => {
        for (const [key, value] of Object.entries(steps)) await this.#save(writer, key, value);
      },
      () => ({ status, failures, lease: null }),
    );
  }

  async #replayOrRun<T>(key: string, first: () => Promise<T>): Promise<T> {
    this.signal.throwIfAborted();
    const kept = await this.#database.read(({ journal }) => journal.step(this.id, key));
    return kept === undefined ? first() : JSON.parse(kept);
  }

  /** Saves a step, and resolves to its value after a JSON round trip, as a replay would return it. */
  async #save<T>({ journal }: Writer, key: string, value: T): Promise<T> {
    const json = JSON.stringify(value ?? null);
    await journal.saveStep(this.id, { key, value: json });
    return JSON.parse(json);
  }

  /** Writes only while the lease is still this run's, and renews it. */
  async #write<T>(
    work: (writer: Writer) => Promise<T>,
    change?: (record: RunRecord) => Partial<RunRecord>,
  ): Promise<T> {
    const { value, saved } = await this.#database.write([this.#scope], async (writer) => {
      const record = await writer.journal.run(this.id);
      if (!record?.lease || record.lease.token !== this.#token) throw this.#abortForLostLease(record);
      const beat = { progress: this.#progress, lease: renewed(record.lease) };
      const saved = { ...record, ...beat, ...change?.(record), updatedAt: localTimestamp(Date.now()) };
      await writer.journal.saveRun(saved);
      return { value: await work(writer), saved };
    });
    this.#usage = saved.usage;
    if (saved.lease === null) this.#watch.onRun?.(saved);
    return value;
  }

  #abortForLostLease(record: RunRecord | undefined): unknown {
    const fate = !record
      ? "deleted"
      : record.status === "cancelled"
        ? "cancelled"
        : "taken over by another process";
    this.#leaseLost.abort(new BethinkError("conflict", `Run ${this.id} was ${fate}.`));
    return this.#leaseLost.signal.reason;
  }
}

/** The value of a run's step, or null if the journal has none. */
export async function readStep<T>(journal: Journal, run: string, key: string): Promise<T | null> {
  return JSON.parse((await journal.step(run, key)) ?? "null");
}

function addUsage(usage: Usage, { tokens, cost }: PricedReply): Usage {
  const before = usage.calls === 0 ? 0 : usage.cost;
  return {
    calls: usage.calls + 1,
    inputTokens: usage.inputTokens + tokens.input,
    outputTokens: usage.outputTokens + tokens.output,
    cost: before === null || cost === null ? null : before + cost,
  };
}
