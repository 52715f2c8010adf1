import type { Memory, Source } from "../core/memory.ts";

/** Where in its input an import found a message that has no `ref`. No field depends on any text. */
export interface Origin {
  /** Names the input. It is empty if the message is placed by its time. */
  input: string;
  /** The name of the message's `Place`, which the others of its sequence share. */
  place: number;
  /** Orders the message in its sequence. */
  position: number;
}

/** One version of a memory, with the names that it is known by. */
export interface Version {
  memory: Omit<Memory, "replacedBy">;
  /** Opaque names that `withKey` finds it by. */
  keys: string[];
  origin?: Origin;
}

/** Everything that is stored for one version of a memory. */
export interface Row extends Version {
  sources: Source[];
}
