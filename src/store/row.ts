import type { Memory, Source } from "../core/memory.ts";

/** Everything that is stored for one version of a memory. */
export interface Row {
  memory: Omit<Memory, "replacedBy">;
  /** Opaque names that `withKey` finds it by. */
  keys: string[];
  sources: Source[];
}
