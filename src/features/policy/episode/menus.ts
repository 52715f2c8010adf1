/** The choices of a player that writes nothing itself. Code supplies its notes, queries and criteria. */
import type { Part } from "../../agent/exchanges.ts";
import type { Observation } from "./player.ts";
import type { Statement } from "./statement.ts";

export const OPTIONS = {
  /** Offered when a new sentence says much the same as a retrieved note. */
  revise: ["add", "update"],
  /** Offered when the notes and the new sentences all fit. */
  admit: ["keep", "trim"],
  /** How many notes to retrieve for the question. */
  retrieve: [0, 3, 5],
  /** Offered for each message or retrieved note: `screen` before the question is known, `sift` after. */
  screen: ["keep", "remove"],
  sift: ["keep", "remove"],
  condense: ["leave", "summarise"],
} as const;

type Fixed<Kind extends keyof typeof OPTIONS> = { kind: Kind; options: (typeof OPTIONS)[Kind] };

export type Menu =
  | (Fixed<"revise"> & { older: Statement; newer: Statement })
  | (Fixed<"admit"> & { pool: Statement[] })
  /** Picks a statement to drop: a stored note is deleted, and a new sentence is skipped. Oldest first. */
  | { kind: "evict"; options: Statement[] }
  | Fixed<"retrieve">
  | (Fixed<"screen"> & { part: Part; parts: Part[] })
  | (Fixed<"sift"> & { part: Part; parts: Part[] })
  | Fixed<"condense">;

export type Kind = Menu["kind"];

/** Resolves to the index of the chosen option. */
export type Chooser = (menu: Menu, observation: Observation) => number | Promise<number>;
