import { setTimeout as sleep } from "node:timers/promises";
import { BethinkError, messageOf } from "../core/errors.ts";
import { claimRun, listUnclaimedRuns, releaseRun } from "../operations/detached.ts";
import { invoke } from "../operations/operation.ts";
import { STORE_SCOPE } from "../runs/run.ts";
import type { Services } from "../services/services.ts";
import { openDelivery } from "../store/delivery.ts";
import { resumeRun } from "./runs/operations.ts";

const SWEEP_MS = 1_000;
const DEFAULT_RUNS = 2;

export interface WorkerOptions {
  /** How many runs to advance at once. */
  runs?: number;
  /** Receives log entries, which never contain text that a user wrote. */
  log(entry: Record<string, unknown>): void;
}

export interface Worker {
  /** Interrupts this worker's runs, which other workers then resume. */
  close(): Promise<void>;
}

/** Advances detached runs: new ones, and those whose worker has died. The journal says which those are. */
export async function startWorker(
  services: Services,
  { runs = DEFAULT_RUNS, log }: WorkerOptions,
): Promise<Worker> {
  const stop = new AbortController();
  const report = (error: unknown): void =>
    log({ fault: error instanceof BethinkError ? error.code : "worker" });
  const underWay = new Set<Promise<void>>();
  const delivery = await openDelivery(services.config.store, {
    atOnce: runs,
    onError: report,
    async receive(id) {
      const advancing = advance(services, id, stop.signal, log).catch(report);
      underWay.add(advancing);
      await advancing;
      underWay.delete(advancing);
    },
  });
  const sweeping = (async () => {
    while (!stop.signal.aborted) {
      await listUnclaimedRuns(services.database).then(delivery.offer).catch(report);
      await Promise.allSettled([sleep(SWEEP_MS, undefined, stop)]);
    }
  })();
  return {
    async close() {
      stop.abort();
      await sweeping;
      await Promise.all(underWay);
      await delivery.close();
    },
  };
}

async function advance(
  services: Services,
  id: string,
  signal: AbortSignal,
  log: WorkerOptions["log"],
): Promise<void> {
  const { database } = services;
  const caller = signal.aborted
    ? undefined
    : await database.write([STORE_SCOPE], (writer) => claimRun(writer, id));
  if (!caller) return;
  let taken = false;
  const onRun = ({ kind, status }: { kind: string; status: string }): void => {
    taken = true;
    log({ run: id, kind, status });
  };
  const failure = await invoke(resumeRun, { id }, { services, caller, signal, onRun }).then(
    () => undefined,
    messageOf,
  );
  // A run that started has its outcome in the journal. Only one that failed to start is released here.
  if (!taken && failure !== undefined && !signal.aborted)
    await database.write([STORE_SCOPE], (writer) => releaseRun(writer, id, failure));
}
