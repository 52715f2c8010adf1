import type { Scope } from "../../app/scope.ts";
import { fingerprint } from "../../core/digest.ts";
import { Recent } from "../../store/recent.ts";
import type { Turn } from "./turn.ts";

/** After a pause this long no provider has the prompt cached, so the conversation gets fresh notes. */
const LONGEST_PAUSE_MS = 12 * 3_600_000;
const REMEMBERED = 10_000;

interface ActivePeriod {
  startedAt: number;
  lastAt: number;
}

/** Knows when each conversation began, so that its standing notes are the same at every turn. */
export class Conversations {
  readonly #periods = new Recent<string, ActivePeriod>(REMEMBERED);

  /**
   * Returns the conversation's start in milliseconds. If this process has not seen the thread lately, the
   * time is read from the metadata of its stored messages.
   */
  async startOf(scope: Scope, { thread, firstSaid, earlier }: Turn): Promise<number> {
    const now = Date.now();
    const { startedAt } = await this.#periods.update(
      fingerprint([scope.name, thread ?? firstSaid]),
      async (known) => {
        const isNew = thread === undefined && earlier.length === 0;
        const isOngoing = (each: ActivePeriod | undefined): each is ActivePeriod =>
          !isNew && !!each && now - each.lastAt < LONGEST_PAUSE_MS;
        const period =
          isOngoing(known) || thread === undefined ? known : await readStoredPeriod(scope, thread);
        return { value: { startedAt: isOngoing(period) ? period.startedAt : now, lastAt: now }, size: 1 };
      },
    );
    return startedAt;
  }
}

async function readStoredPeriod(scope: Scope, thread: string): Promise<ActivePeriod | undefined> {
  const [latest] = await scope.list({ thread, kind: "message", speaker: "user", limit: 1 });
  const startedAt = latest?.metadata.startedAt;
  return typeof startedAt === "number" ? { startedAt, lastAt: Date.parse(latest.storedAt) } : undefined;
}
