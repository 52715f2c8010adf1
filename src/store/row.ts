import type { Memory, Source } from "../core/memory.ts";

/** Where in its input an import found a message that has no `ref`. Neither field depends on any text. */
export interface Origin {
  /** Names the input. */
  input: string;
  /** The name of the message's `Place`. */
  place: number;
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
