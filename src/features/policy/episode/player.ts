import type { Decide } from "../../agent/loop.ts";
import type { WorkingContext } from "../../agent/working-context.ts";
import type { PolicyNote } from "./notes.ts";
import type { Piece, Statement } from "./statement.ts";

export type Stage = 1 | 2 | 3;

/** All that a player may know at one time. It is the same for every player. */
export interface Observation {
  stage: Stage;
  context: WorkingContext;
  notes(): PolicyNote[];
  /** The store's budget, in tokens. */
  room: number;
  /** In stage 1: the pieces so far, of which the last is new, and the notes that were retrieved for it. */
  pieces: Piece[];
  related: PolicyNote[];
  /** The messages that arrive in stage 2. Empty before then. */
  arrivals: Statement[];
  /** Set only in stage 3. */
  question?: Statement;
}

export interface Player {
  /**
   * Whether it writes its own notes and answer. One that does not copies sentences, and ends with `finish`.
   */
  writes: boolean;
  /** Returns the function that decides the turns for one piece of stage 1, or for a later stage. */
  meet(observation: Observation): Decide;
}
