/** Gives an import's messages their places, and tells which of them have been forgotten. */

import { fingerprint } from "../core/digest.ts";
import type { Memory } from "../core/memory.ts";
import type { Reader } from "../store/database.ts";
import type { Prepared } from "./draft.ts";
import { hasForgottenTurn, PLACES } from "./places.ts";

const DATE_ALONE = /T00:00(:00(\.0+)?)?(Z|[+-].*)$/;

export interface Positioned extends Prepared {
  /** Names the file that it is from. */
  file?: string;
  /** When it was said, if the input says so. */
  time: number | null;
  /** Its number among the messages of its file that have its thread, speaker and time, from 1. */
  ordinal: number;
}

interface Input {
  name: string;
  /** Set once a message of it is found stored, which proves that an earlier import read the same input. */
  isKnown: boolean;
  /** Set once a message of it is neither stored nor forgotten. */
  hasNews: boolean;
}

/** Counts messages as `Positioned.ordinal` does. */
export function createCounter(): (message: Omit<Positioned, "ordinal">) => number {
  const counts = new Map<number, number>();
  return ({ memory, time, file = null }) => {
    const group = PLACES.message(memory, time, 1, file);
    const ordinal = (counts.get(group) ?? 0) + 1;
    counts.set(group, ordinal);
    return ordinal;
  };
}

/**
 * A message is placed by its `ref`, or else by its time. One that has no time, or a date alone in a file, has only
 * a position in its input. An input is known by the messages of it that are still stored, or else by its file.
 */
export class ImportPlaces {
  readonly #run: string;
  readonly #inputs = new Map<string, Input>();

  constructor(run: string) {
    this.#run = run;
  }

  /** Whether a message has only a position, in an input that has not been recognised. */
  isUnknown(message: Positioned): boolean {
    return this.#inputOf(message)?.isKnown === false;
  }

  /** Takes the name of a message's input from the memory that an earlier import made of it, if there is one. */
  async recognise(reader: Reader, message: Positioned, [stored]: Memory[]): Promise<void> {
    const input = stored && this.#inputOf(message);
    if (input === undefined || input.isKnown) return;
    const name = (await reader.row(stored.scope, stored.id))?.origin?.input;
    Object.assign(input, { isKnown: true, name: name ?? input.name });
  }

  /** Sets the `origin` of a message that is about to be stored. */
  assign(message: Positioned): void {
    const { memory, time, ordinal } = message;
    if (PLACES.ref(memory) !== undefined) return;
    const input = this.#inputOf(message);
    if (input) input.hasNews = true;
    if (input || ordinal > 1) {
      message.origin = {
        input: input?.name ?? "",
        place: PLACES.message(memory, time, ordinal, input?.name),
      };
    }
  }

  async isForgotten({ forgotten }: Reader, message: Positioned): Promise<boolean> {
    const { memory, time, ordinal } = message;
    const input = this.#inputOf(message);
    // A file that begins with unknown, undated messages has been overwritten, so its positions mean nothing.
    const isOverwritten = input && !input.isKnown && input.hasNews && time === null;
    const names = [
      PLACES.ref(memory) ?? PLACES.message(memory, time, ordinal),
      input && !isOverwritten ? PLACES.message(memory, time, ordinal, input.name) : undefined,
    ];
    for (const name of names) if (name !== undefined && (await forgotten.has(name))) return true;
    return (
      time !== null &&
      memory.thread !== null &&
      (await hasForgottenTurn(forgotten, memory, { since: time, until: time }))
    );
  }

  #inputOf({ memory, time, file }: Positioned): Input | undefined {
    const hasPositionAlone = time === null || (file !== undefined && DATE_ALONE.test(memory.at));
    if (!hasPositionAlone || PLACES.ref(memory) !== undefined) return undefined;
    const key = `${memory.scope}\n${file}`;
    const input = this.#inputs.get(key) ?? {
      name: file === undefined ? this.#run : fingerprint(file).slice(0, 16),
      isKnown: false,
      hasNews: false,
    };
    this.#inputs.set(key, input);
    return input;
  }
}
