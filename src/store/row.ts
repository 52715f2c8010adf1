import type { Memory, Source } from "../core/memory.ts";

/** All that is kept of one version. */
export interface Row {
  memory: Omit<Memory, "replacedBy">;
  /** Opaque names that `withKey` finds it by. */
  keys: string[];
  sources: Source[];
}
