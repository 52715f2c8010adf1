/**
 * The places by which the store remembers what it has forgotten, so that a hook, a retry, an import or a restore
 * does not bring it back. A place is a digest of ids, positions and times. No text goes into one.
 */
import { canonical, hexDigest } from "../core/digest.ts";
import type { Memory, Period } from "../core/memory.ts";
import type { Version } from "../store/database.ts";
import type { Forgotten, Place } from "../store/forgotten.ts";
import { importKeyOf } from "./draft.ts";

/** A hook and its client's transcript date the same turn up to this far apart. */
const CLOCKS_DIFFER_MS = 15_000;
/** A name with this many hexadecimal digits in a row may be a digest of text, against which a guess could be checked. */
const MAY_BE_A_DIGEST = /[0-9a-f]{32}/i;

type Said = Pick<Memory, "scope" | "thread" | "speaker">;

/** 52 bits, so that a name is a safe integer. */
function nameOf(...parts: unknown[]): number {
  return Number.parseInt(hexDigest(canonical(parts), 13), 16);
}

function withoutDigest(name: string | null): string | null {
  return name !== null && MAY_BE_A_DIGEST.test(name) ? null : name;
}

export const PLACES = {
  /** Anything of this scope. */
  scope: (scope: string): number => nameOf(scope, "scope"),
  /** All that the scope held at the place's time, its records and runs included. */
  all: (scope: string): number => nameOf(scope, "all"),
  id: ({ scope, id }: Pick<Memory, "scope" | "id">): number => nameOf(scope, "id", id),
  /** Undefined if the memory has no `ref` that can be recorded. */
  ref: ({ scope, thread, ref }: Pick<Memory, "scope" | "thread" | "ref">): number | undefined =>
    withoutDigest(ref) === null || withoutDigest(thread) !== thread
      ? undefined
      : nameOf(scope, "ref", thread, ref),
  /** The sequence of messages that have this thread, speaker and time. */
  message: ({ scope, thread, speaker }: Said, time: number | null): number =>
    nameOf(scope, "message", withoutDigest(thread), speaker, time),
  /** The sequence of an input's messages that have this date, or none. */
  input: (scope: string, input: string, date: number | null): number => nameOf(scope, "input", input, date),
  /** Anything of this thread. */
  thread: (scope: string, thread: string): number => nameOf(scope, "thread", withoutDigest(thread)),
  /** A turn that was stored as it was said, at the place's time, in any thread. */
  turn: ({ scope, speaker }: Omit<Said, "thread">): number => nameOf(scope, "turn", speaker),
};

/** The places to record when a version is forgotten. */
export function placesOf({ memory, keys, origin }: Version): Place[] {
  const { scope, thread } = memory;
  const times = [...memory.saidBefore, memory.at].map(Date.parse);
  const ref = PLACES.ref(memory);
  const names = [
    PLACES.scope(scope),
    PLACES.id(memory),
    ...(thread === null ? [] : [PLACES.thread(scope, thread)]),
    ...(ref === undefined ? [] : [ref]),
    ...(ref === undefined && !origin ? times.map((time) => PLACES.message(memory, time)) : []),
  ];
  const wasCaptured =
    memory.kind === "message" && thread !== null && memory.ref === null && !importKeyOf(keys);
  return [
    ...names.map((name) => ({ name, time: 0 })),
    ...(origin ? [{ name: origin.place, time: origin.position }] : []),
    ...(wasCaptured ? times.map((time) => ({ name: PLACES.turn(memory), time })) : []),
  ];
}

/** Whether a turn that this speaker said in about this period was captured, and has been forgotten. */
export function hasForgottenTurn(
  forgotten: Forgotten,
  said: Omit<Said, "thread">,
  { since, until }: Period,
): Promise<boolean> {
  return forgotten.has(PLACES.turn(said), {
    since: since - CLOCKS_DIFFER_MS,
    until: until + CLOCKS_DIFFER_MS,
  });
}
