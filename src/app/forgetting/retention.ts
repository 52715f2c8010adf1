/** Erases memories that have outlived the `retentionDays` setting. */
import { messageOf } from "../../core/errors.ts";
import { matching } from "../../memory/forget.ts";
import { OWNER } from "../../operations/caller.ts";
import { STORE_SCOPE } from "../../runs/run.ts";
import type { Services } from "../../services/services.ts";
import type { Database } from "../../store/database.ts";
import { TRANSIENT } from "../../store/records.ts";
import { forgetEverywhere } from "./forget.ts";

const DAY_MS = 86_400_000;
const EVERY_MS = 3_600_000;
const CHECK_EVERY_MS = 60_000;
const LAST_SWEEPS = { scope: STORE_SCOPE, collection: `${TRANSIENT}retention` };

const sweepers = new WeakMap<Services, Sweeper>();

interface Sweeper {
  /** Settles when the first sweep has ended. */
  started: Promise<void>;
  stop(): Promise<void>;
}

/**
 * Sweeps now if a sweep is due, and then whenever one is, until `stopRetention`. Calling it again starts nothing
 * more. A backup is old by design, so it is never swept, and a hook has no time to sweep.
 */
export async function enforceRetention(services: Services): Promise<void> {
  const days = services.config.retentionDays;
  if (days === undefined || services.shortLived || services.database.isBackup) return;
  const sweeper = sweepers.get(services) ?? startSweeper(services, days);
  sweepers.set(services, sweeper);
  await sweeper.started;
}

export async function stopRetention(services: Services): Promise<void> {
  await sweepers.get(services)?.stop();
}

function startSweeper(services: Services, days: number): Sweeper {
  const sweepOrWarn = (): Promise<void> =>
    sweepIfDue(services, days).catch((error) =>
      process.emitWarning(
        `Memories past their retention were not erased: ${messageOf(error)}`,
        "BethinkWarning",
      ),
    );
  let sweeping = sweepOrWarn();
  const timer = setInterval(() => {
    sweeping = sweeping.then(sweepOrWarn);
  }, CHECK_EVERY_MS).unref();
  return {
    started: sweeping,
    stop() {
      clearInterval(timer);
      return sweeping;
    },
  };
}

/** The time of the last sweep is shared, so that a store is swept once an hour, however many open it. */
async function sweepIfDue(services: Services, days: number): Promise<void> {
  const { database } = services;
  const now = Date.now();
  const last = await database.read(({ records }) => records.get<number>(LAST_SWEEPS, String(days)));
  if (last !== undefined && Math.abs(now - last) < EVERY_MS) return;
  for (const scope of await database.read((reader) => reader.scopes())) {
    const ids = await findOutlived(database, scope, now - days * DAY_MS);
    if (ids.length > 0) await forgetEverywhere({ services, caller: OWNER }, { scope, target: { ids } });
  }
  await database.write([STORE_SCOPE], ({ records }) => records.put(LAST_SWEEPS, String(days), now));
}

/** The memories whose current version was stored before `cutoff`, and has not been said since. */
async function findOutlived(database: Database, scope: string, cutoff: number): Promise<string[]> {
  const ids: string[] = [];
  const filter = { now: Date.now(), until: cutoff, everyVersion: true };
  for await (const { id, storedAt, replacedBy } of matching(database, scope, filter)) {
    if (replacedBy !== null || Date.parse(storedAt) >= cutoff) continue;
    // Under `until`, a memory is dated by the last time that it had been said by then.
    const whole = await database.read((reader) => reader.get(scope, id));
    if (whole && Date.parse(whole.at) < cutoff) ids.push(id);
  }
  return ids;
}
