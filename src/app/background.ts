/** What a long-lived process does between calls: upkeep, retention, and consolidation if the user has turned that on. */
import { setTimeout as sleep } from "node:timers/promises";
import { BethinkError } from "../core/errors.ts";
import { localTimestamp } from "../core/time.ts";
import { readBookmark } from "../features/consolidate/bookmark.ts";
import { OWNER } from "../operations/caller.ts";
import { type Context, invoke } from "../operations/operation.ts";
import { RunPaused } from "../runs/pause.ts";
import { STORE_SCOPE } from "../runs/run.ts";
import { choose } from "../services/chat-choice.ts";
import type { Services } from "../services/services.ts";
import type { Database } from "../store/database.ts";
import { TRANSIENT } from "../store/records.ts";
import { enforceRetention } from "./forgetting/retention.ts";

const EVERY_MS = 60_000;
/** A conversation that is under way is read once it has paused for this long. */
const QUIET_MS = 5 * 60_000;
/** A process reserves at most this many tokens at a time, so one that is killed wastes little of the day's cap. */
const MOST_RESERVED = 50_000;
/** How long a reservation keeps other processes out, and how long all wait after a failure. */
const BUSY_MS = 15 * 60_000;
const LEDGER = { scope: STORE_SCOPE, collection: `${TRANSIENT}background` };

/** The record of background token use. The store has one, which every process shares. */
interface Ledger {
  day: string;
  /** The tokens that were used or are reserved on that day. */
  spent: number;
  busyUntil: number;
}

/** Loads the embedder, and from then on works every minute. `scopes` are those to consolidate, or all. */
export function startBackgroundWork(
  services: Services,
  scopes: string[] | undefined,
  onError: (error: Error) => void,
): () => Promise<void> {
  const stop = new AbortController();
  const { signal } = stop;
  let consolidating: Promise<void> | undefined;
  void enforceRetention(services);
  void (async () => {
    await services.models.whenEmbedderLoaded().catch(onError);
    while (!signal.aborted) {
      services.upkeep.finishInBackground(undefined);
      consolidating = consolidateWhatIsDue(services, scopes, signal).catch(
        (error) => void (signal.aborted || onError(error)),
      );
      await consolidating;
      await Promise.allSettled([sleep(EVERY_MS, undefined, { signal, ref: false })]);
    }
  })();
  return async () => {
    stop.abort();
    await consolidating;
  };
}

async function consolidateWhatIsDue(
  services: Services,
  scopes: string[] | undefined,
  signal: AbortSignal,
): Promise<void> {
  const { config, ownChoices, database } = services;
  if (!config.background || !choose("extractor", [ownChoices, config])) return;
  for (const scope of scopes ?? (await database.read((reader) => reader.scopes()))) {
    if (signal.aborted || !(await isDue(database, scope))) continue;
    const reserved = await reserve(database, config.backgroundTokens);
    if (reserved === 0) return;
    const { used, failure } = await advance(scope, reserved, { services, caller: OWNER, signal });
    await settle(
      database,
      used - reserved,
      failure === undefined || signal.aborted ? 0 : Date.now() + BUSY_MS,
    );
    if (failure) throw failure;
  }
}

function isDue(database: Database, scope: string): Promise<boolean> {
  return database.read(async (reader) => {
    const { cursor, unchecked } = await readBookmark(reader, scope);
    const [newest] = await reader.list(scope, { now: Date.now() }, { limit: 1 });
    const isQuiet = newest !== undefined && Date.now() - Date.parse(newest.at) >= QUIET_MS;
    return (
      isQuiet && (unchecked.length > 0 || (await reader.scan(scope, { limit: 1, cursor })).rows.length > 0)
    );
  });
}

/** Goes on with the scope's unfinished background run, or starts one, and says how many tokens that took. */
async function advance(
  scope: string,
  allowance: number,
  context: Context,
): Promise<{ used: number; failure?: unknown }> {
  const { database } = context.services;
  const runRecords = { scope, collection: LEDGER.collection };
  const readRun = (id: string | undefined) =>
    database.read(async ({ journal }) => (id ? journal.run(id) : undefined));
  const readTokensUsed = async (id: string | undefined): Promise<number> => {
    const usage = (await readRun(id))?.usage;
    return usage ? usage.inputTokens + usage.outputTokens : 0;
  };
  const earlier = await readRun(await database.read(({ records }) => records.get<string>(runRecords, "run")));
  let id = earlier && !/^(done|cancelled)$/.test(earlier.status) ? earlier.id : undefined;
  const before = await readTokensUsed(id);
  const watched: Context = {
    ...context,
    onRun: (run) => {
      id = run.id;
    },
  };
  const maxTokens = before + allowance;
  const [outcome] = await Promise.allSettled([
    id
      ? invoke((await import("./runs/operations.ts")).resumeRun, { id, maxTokens }, watched)
      : invoke(
          (await import("../features/consolidate/operations.ts")).consolidate,
          { scope, maxTokens },
          watched,
        ),
  ]);
  const error = outcome.status === "rejected" ? outcome.reason : undefined;
  const isStuck = error instanceof BethinkError && error.code === "conflict";
  await database.write([scope], ({ records }) =>
    records.put(runRecords, "run", error && !isStuck ? (id ?? "") : ""),
  );
  const isAtItsCap = error instanceof RunPaused && error.status === "held";
  return { used: (await readTokensUsed(id)) - before, failure: isAtItsCap ? undefined : error };
}

/**
 * Reserves tokens from today's cap and returns how many: 0 if the cap is spent or another process is busy.
 */
function reserve(database: Database, dailyCap: number): Promise<number> {
  return database.write([STORE_SCOPE], async ({ records }) => {
    const day = localTimestamp(Date.now()).slice(0, 10);
    const ledger = await records.get<Ledger>(LEDGER, "ledger");
    const spent = ledger?.day === day ? ledger.spent : 0;
    const reserved =
      (ledger?.busyUntil ?? 0) > Date.now() ? 0 : Math.max(Math.min(dailyCap - spent, MOST_RESERVED), 0);
    if (reserved > 0)
      await records.put(LEDGER, "ledger", { day, spent: spent + reserved, busyUntil: Date.now() + BUSY_MS });
    return reserved;
  });
}

function settle(database: Database, correction: number, busyUntil: number): Promise<void> {
  return database.write([STORE_SCOPE], async ({ records }) => {
    const ledger = await records.get<Ledger>(LEDGER, "ledger");
    if (ledger)
      await records.put(LEDGER, "ledger", { ...ledger, spent: ledger.spent + correction, busyUntil });
  });
}
