import type { Memory } from "../../core/memory.ts";
import type { Erased, Erasure } from "../../store/database.ts";

/** Something that forgetting could not reach. */
export interface Remainder {
  what: string;
  /** The command that removes it. */
  command: string;
}

/** A memory as a receipt lists it, with the start of its text. */
export type Listed = Pick<Memory, "id" | "at" | "speaker" | "thread" | "tags" | "pinned" | "text">;

export interface WikiErasure {
  /** Set if the scope has a wiki: the live sentences that rested only on what was forgotten. */
  withdrawn?: number;
}

export interface ForgetReceipt extends Erased, WikiErasure {
  /** `planned` after a dry run, which erases nothing. */
  status: Erasure | "planned";
  /** After a dry run, the first of the versions that would go, derived ones included. */
  memories?: Listed[];
  /** Memories that stay, and that reply to a forgotten one or hold most of its words. */
  echoes: Listed[];
  remains?: Remainder[];
}
