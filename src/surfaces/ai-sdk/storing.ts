/** How the middleware stores a turn. */
import type { Scope } from "../../app/scope.ts";
import type { Memory } from "../../core/memory.ts";
import { localTimestamp } from "../../core/time.ts";
import type { Turn } from "./turn.ts";

/** Two first messages of a thread are taken for an edit if this share of their words is in the same places. */
const ALIKE = 0.6;

/**
 * Stores the user's message. An edit becomes a new version of the original, whose reply is retired. A first
 * message gets no `ref`, because a regeneration of it cannot be told from the user repeating it.
 */
export async function rememberSaid(scope: Scope, turn: Turn, startedAt: number | undefined): Promise<void> {
  const { said, thread, key, place, earlier, opens, timeZone } = turn;
  if (!opens || said.trim() === "") return;
  const edited = await findEditedMessage(scope, turn);
  await scope.remember(said, {
    kind: "message",
    speaker: "user",
    thread,
    at: localTimestamp(Date.now(), timeZone),
    ref: earlier.length > 0 ? `said/${key}` : undefined,
    metadata: { turn: key, ...(thread !== undefined && { place, startedAt }) },
    replaces: edited?.id,
  });
  const replies = edited
    ? await scope.list({ thread, speaker: "assistant", metadata: { turn: edited.metadata.turn } })
    : [];
  for (const { id } of replies) await scope.retire(id);
}

/** Finds the stored message that this turn edits: one with the same history but different text. */
async function findEditedMessage(
  scope: Scope,
  { thread, place, key, said, previousKey }: Turn,
): Promise<Memory | undefined> {
  if (thread === undefined) return undefined;
  const inThread = { thread, kind: "message", speaker: "user" };
  const [stored, another] = await scope.list({ ...inThread, metadata: { place }, limit: 2 });
  if (!stored || another || stored.metadata.turn === key) return undefined;
  // If the app sends no history, every message looks like the first, so only a small change is an edit.
  const sendsHistory =
    previousKey !== undefined && (await scope.count({ ...inThread, metadata: { turn: previousKey } })) > 0;
  return sendsHistory || areAlike(stored.text, said) ? stored : undefined;
}

function areAlike(one: string, other: string): boolean {
  const [before, after] = [one, other].map((text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []);
  const shortest = Math.min(before.length, after.length);
  let same = 0;
  while (same < shortest && before[same] === after[same]) same++;
  for (let back = 1; same < shortest && before.at(-back) === after.at(-back); back++) same++;
  return same >= ALIKE * Math.max(before.length, after.length, 1);
}

/** A regenerated reply is a new version of the one before. */
export async function rememberReply(
  scope: Scope,
  { thread, key, timeZone }: Turn,
  reply: string,
): Promise<void> {
  if (reply.trim() === "") return;
  const details = { kind: "message", speaker: "assistant", thread, metadata: { turn: key } };
  const [earlier] = await scope.list({ ...details, limit: 1 });
  await scope.remember(reply, {
    ...details,
    at: localTimestamp(Date.now(), timeZone),
    replaces: earlier?.id,
  });
}
