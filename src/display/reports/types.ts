import type { Estimate } from "../../core/statistics.ts";

/** A report for a person to read. Every string in it is shown as text. */
export interface Page {
  title: string;
  subtitle?: string;
  /** The few figures that matter most. */
  headlines?: { label: string; value: Cell; note?: string }[];
  /** What a reader must know before trusting the figures. */
  notices?: string[];
  sections: (Chart | Table)[];
  /** Settings that are undefined or null are left out. */
  settings: Record<string, unknown>;
  list?: { title: string; rows: Row[] };
}

/** An estimate is shown with its interval, and null as a dash. */
export type Cell = string | number | Estimate | null;

interface Section {
  title: string;
  note?: string;
}

export interface Table extends Section {
  heads: string[];
  /** The first cell of each row is its label. */
  rows: Cell[][];
}

/** Bars from zero, with their intervals. Values may be negative. */
export interface Chart extends Section {
  series: string[];
  /** Each group has one value per series. */
  groups: { label: string; values: (Estimate | null)[] }[];
}

/** One line of the list, which opens to show its details. */
export interface Row {
  title: string;
  subtitle?: string;
  status: { label: string; tone: "good" | "bad" | "warning" | "plain" };
  /** The list can be filtered by each of these, and by the status. */
  facets?: Record<string, string>;
  /** Details that are null or empty are left out. */
  details: Record<string, Cell | undefined>;
  /** Long texts, such as a prompt or a transcript, which are kept folded and are not searched. */
  texts?: Record<string, string | null>;
}
