/** Gives an import's messages their places, and tells which of them have been forgotten. */

import { groupBy } from "../core/batches.ts";
import { fingerprint } from "../core/digest.ts";
import type { Memory } from "../core/memory.ts";
import type { Reader } from "../store/database.ts";
import type { Origin } from "../store/row.ts";
import type { Prepared } from "./draft.ts";
import { type Aligned, align } from "./import-alignment.ts";
import { hasForgottenTurn, PLACES } from "./places.ts";

const DATE_ALONE = /T00:00(:00(\.0+)?)?(Z|[+-].*)$/;

export interface Positioned extends Prepared {
  /** Names the file that it is from. */
  file?: string;
  /** When it was said, if the input says so. */
  time: number | null;
  /** What its position shows it to be. A message that is placed by its `ref` has none. */
  verdict?: Aligned["is"];
}

interface Found<Message> {
  message: Message;
  /** Whether an earlier import stored this very message, and not merely one like it. */
  isStored: boolean;
  /** Where the stored messages that it may be came from. */
  origins: Origin[];
}

/**
 * A message without a usable `ref` has a position in a sequence: that of the messages with its thread, speaker and
 * time. If it has no time, or a date alone in a file, the sequence is that of its input. An input is known by the
 * messages of it that are still stored, or else by its file.
 */
export class ImportPlaces<Message extends Positioned> {
  readonly #run: string;
  readonly #findEarlier: (reader: Reader, message: Message) => Promise<Memory[]>;
  readonly #inputs = new Map<string, string>();
  /** The last position that this import has reached in each sequence. */
  readonly #reached = new Map<number, number>();

  constructor(run: string, findEarlier: (reader: Reader, message: Message) => Promise<Memory[]>) {
    this.#run = run;
    this.#findEarlier = findEarlier;
  }

  /** Sets the `origin` and `verdict` of the next messages of the import. */
  async locate(reader: Reader, messages: Message[]): Promise<void> {
    const unnamed = messages.filter(({ memory }) => PLACES.ref(memory) === undefined);
    const alike = new Map<string, Promise<Origin[]>>();
    const found = await Promise.all(unnamed.map((message) => this.#find(reader, message, alike)));
    for (const [key, ofInput] of groupBy(found, ({ message }) => inputKey(message))) {
      const input = key === "" ? "" : (this.#inputs.get(key) ?? this.#recognise(ofInput));
      this.#inputs.set(key, input);
      const sequences = groupBy(ofInput, ({ message: { memory, time } }) =>
        input ? PLACES.input(memory.scope, input, time) : PLACES.message(memory, time),
      );
      await Promise.all([...sequences].map(([place, each]) => this.#align(reader, { input, place }, each)));
    }
  }

  async #find(
    reader: Reader,
    message: Message,
    alike: Map<string, Promise<Origin[]>>,
  ): Promise<Found<Message>> {
    const { memory, keys, time } = message;
    const earlier = await this.#findEarlier(reader, message);
    if (earlier.length > 0 || time !== null || memory.ref !== null)
      return { message, isStored: earlier.length > 0, origins: await readOrigins(reader, earlier) };
    // An undated message's import key changes with any edit before it, so it is also sought by its content.
    const key = `${memory.scope}\n${keys[0]}`;
    const origins =
      alike.get(key) ?? reader.withKey(memory.scope, keys[0]).then((same) => readOrigins(reader, same));
    alike.set(key, origins);
    return { message, isStored: false, origins: await origins };
  }

  /** Names the earlier input that these messages are of, or else a new one. */
  #recognise(found: Found<Message>[]): string {
    const { file } = found[0].message;
    const own = file === undefined ? this.#run : fingerprint(file).slice(0, 16);
    const votes = found.flatMap(({ origins, isStored }) =>
      [...new Set(origins.map(({ input }) => input))].filter(Boolean).map((input) => ({ input, isStored })),
    );
    const tallies = groupBy(votes, ({ input }) => input);
    if (tallies.has(own)) return own;
    const [best = []] = [...tallies.values()].sort((a, b) => b.length - a.length);
    // Another conversation may well share an "ok" with this one.
    const isSame = best.some(({ isStored }) => isStored) || best.length >= Math.max(2, found.length / 2);
    return isSame ? best[0].input : own;
  }

  async #align(reader: Reader, sequence: Omit<Origin, "position">, found: Found<Message>[]): Promise<void> {
    const { place } = sequence;
    const forgotten = await reader.forgotten.times(place);
    const members = found
      .map((each) => ({ ...each, positions: listPositions(each.origins, place) }))
      // A message that is stored with no position here, as those of format 1 are, shows nothing of its neighbours.
      .filter(({ isStored, positions }) => !isStored || positions.length > 0);
    if (members.length === 0) return;
    const { file, time, memory } = members[0].message;
    const candidates = members.map(({ positions }) => positions);
    const isReplaced = time === null && isOtherInput(candidates, forgotten);
    const aligned = align({
      candidates,
      forgotten,
      after: this.#reached.get(place) ?? (isReplaced ? forgotten[forgotten.length - 1] : -Infinity),
      // Such a file is a set, as a memory graph is, and not a log.
      growsAnywhere: file !== undefined && memory.ref !== null,
    });
    const wasForgotten = new Set(forgotten);
    for (const [index, { message, isStored }] of members.entries()) {
      const { position, is } = aligned[index];
      message.origin = { ...sequence, position };
      // A message that is only like a stored one is stored again, unless a copy of it has been forgotten.
      message.verdict = is !== "stored" || isStored ? is : wasForgotten.has(position) ? "forgotten" : "new";
    }
    this.#reached.set(place, aligned[aligned.length - 1].position);
  }
}

/** Whether a message that is not stored has been forgotten. */
export async function isForgotten({ forgotten }: Reader, message: Positioned): Promise<boolean> {
  const { memory, time, verdict } = message;
  // One that was stored when it was located has been forgotten during this import.
  if (verdict === "forgotten" || verdict === "stored") return true;
  const isDatedByDay = time !== null && inputKey(message) !== "";
  const name = isDatedByDay ? PLACES.message(memory, time) : PLACES.ref(memory);
  if (name !== undefined && (await forgotten.has(name))) return true;
  return (
    time !== null &&
    memory.thread !== null &&
    (await hasForgottenTurn(forgotten, memory, { since: time, until: time }))
  );
}

/** Tells apart the inputs of one import. It is empty for a message that is placed by its `ref` or its time. */
function inputKey({ memory, time, file }: Positioned): string {
  const hasPositionAlone = time === null || (file !== undefined && DATE_ALONE.test(memory.at));
  return hasPositionAlone && PLACES.ref(memory) === undefined ? `${memory.scope}\n${file}` : "";
}

/** A file has been overwritten if its first message was never forgotten, and none of its stored ones is left in it. */
function isOtherInput(candidates: number[][], forgotten: number[]): boolean {
  const hasNoneStored = candidates.every((positions) => positions.length === 0);
  return hasNoneStored && forgotten[0] > 0 && candidates.length > forgotten.length;
}

function listPositions(origins: Origin[], place: number): number[] {
  const positions = origins.filter((origin) => origin.place === place).map(({ position }) => position);
  return [...new Set(positions)].sort((a, b) => a - b);
}

async function readOrigins(reader: Reader, memories: Memory[]): Promise<Origin[]> {
  const rows = await Promise.all(memories.map(({ scope, id }) => reader.row(scope, id)));
  return rows.flatMap((row) => row?.origin ?? []);
}
