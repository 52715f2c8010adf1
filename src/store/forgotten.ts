import type { Period } from "../core/memory.ts";

/** Where something that has been forgotten was. `memory/places.ts` says what a name is a digest of. */
export interface Place {
  name: number;
  /** When it was said, in milliseconds, or its position in a sequence, or 0 if the name is enough. */
  time: number;
}

/** The record of what was forgotten. Only a writer's may be changed. */
export interface Forgotten {
  /** Whether a place with this name is recorded, at a time in the period or else at any. */
  has(name: number, period?: Period): Promise<boolean>;
  /** The times of the places with this name, in ascending order. */
  times(name: number): Promise<number[]>;
  all(): Promise<Place[]>;
  /** Resolves to the names of the places that were not recorded yet. */
  add(places: Place[]): Promise<number[]>;
  remove(name: number): Promise<void>;
}
