import type { Scope } from "../../app/scope.ts";
import { fingerprint } from "../../core/digest.ts";
import { Recent } from "../../store/recent.ts";
import type { Turn } from "./turn.ts";

/** After a pause this long no provider has the prompt cached, so the conversation gets fresh notes. */
const LONGEST_PAUSE_MS = 12 * 3_600_000;
const REMEMBERED = 10_000;

interface Sitting {
  startedAt: number;
  lastAt: number;
}

/** Knows when each conversation began, so that its standing notes are the same at every turn. */
export class Conversations {
  readonly #sittings = new Recent<string, Sitting>(REMEMBERED);

  /** In milliseconds. Another process learns it from the thread's stored messages, whose metadata holds it. */
  async startOf(scope: Scope, { thread, firstSaid, earlier }: Turn): Promise<number> {
    const now = Date.now();
    const { startedAt } = await this.#sittings.update(
      fingerprint([scope.name, thread ?? firstSaid]),
      async (known) => {
        const isNew = thread === undefined && earlier.length === 0;
        const isOn = (each: Sitting | undefined): each is Sitting =>
          !isNew && !!each && now - each.lastAt < LONGEST_PAUSE_MS;
        const sitting = isOn(known) || thread === undefined ? known : await storedSitting(scope, thread);
        return { value: { startedAt: isOn(sitting) ? sitting.startedAt : now, lastAt: now }, size: 1 };
      },
    );
    return startedAt;
  }
}

async function storedSitting(scope: Scope, thread: string): Promise<Sitting | undefined> {
  const [latest] = await scope.list({ thread, kind: "message", speaker: "user", limit: 1 });
  const startedAt = latest?.metadata.startedAt;
  return typeof startedAt === "number" ? { startedAt, lastAt: Date.parse(latest.storedAt) } : undefined;
}
