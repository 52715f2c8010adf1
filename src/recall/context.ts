import type { IndexEntry } from "../store/search.ts";

/*
 * A context lists its entries in order of time, under a heading for each day:
 *
 *     Fri 8 May 2026
 *     [2] Ana: I moved to Porto.
 *     [1] Ben: Which part?
 *
 * An entry that a later one has made untrue is labelled `[2, outdated]`. If that later one is no item of the recall,
 * it is listed all the same, as `[current]`.
 *
 * Its size is known without a tokenizer. o200k_base never joins a digit to anything but digits, nor a
 * line break to a following letter or bracket, so the counts of headings, numbers and bodies add up.
 */

const WEEKDAYS = "Sun Mon Tue Wed Thu Fri Sat".split(" ");
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

/** A heading's tokens: weekday, space, day, month, space, two for the year, and the line break. */
const HEADING_TOKENS = 8;
/** The labels ", outdated" and "[current" take two tokens each. */
const STATE_TOKENS = 2;

/** All that a context needs to know of a passage, beside its text. */
type EntryLayout = Pick<IndexEntry, "at" | "time" | "passage" | "speaker" | "tokens">;

export interface Entry<Of extends EntryLayout = IndexEntry> {
  entry: Of;
  text: string;
  /** A `current` entry has no number, so it must be passed after all the numbered entries. */
  state?: "outdated" | "current";
}

/**
 * Formats the part of an entry after its number, whose size is `Passage.tokens`. Later lines are indented and
 * bracketed numbers escaped, so that stored text cannot imitate a heading, an entry or a citation.
 */
export function entryBody(speaker: string | null, text: string): string {
  const lines = (speaker ? `${speaker}: ${text}` : text).split(/[\n\v\f\r\u0085\u2028\u2029]/);
  const body = lines.filter((line) => line.trim() !== "").join("\n  ");
  return `] ${body.replace(/\[(\d+)\]/g, String.raw`\[$1\]`)}\n`;
}

/**
 * Takes the best passages that fit the limit and the token budget, skipping any that is too large. An
 * outdated passage is taken only if its successor fits too.
 */
export function fit<Ranked extends { entry: EntryLayout }>(
  ranked: Ranked[],
  limit: number,
  budget: number,
  successorOf: (each: Ranked) => EntryLayout | undefined = () => undefined,
): Ranked[] {
  const taken: Ranked[] = [];
  const tally = new TokenTally();
  for (const each of ranked) {
    if (taken.length >= limit) break;
    const successor = successorOf(each);
    const entries = successor ? [each.entry, successor] : [each.entry];
    // A label is never longer than it is taken to be here, whichever number it comes to have.
    const label = labelTokens(taken.length + 1);
    const price = entries.reduce(
      (sum, entry) => sum + tally.priceOf(entry, label),
      successor ? STATE_TOKENS : 0,
    );
    if (tally.total + price > budget) continue;
    for (const entry of entries) tally.add(entry, label);
    if (successor) tally.total += STATE_TOKENS;
    taken.push(each);
  }
  return taken;
}

/** `[n]` cites `entries[n - 1]`. */
export function render(entries: Entry<EntryLayout>[]): { context: string; tokens: number } {
  const tally = new TokenTally();
  const lines = entries
    .map(({ entry, text, state }, place) => {
      const label = state === "current" ? state : `${place + 1}${state ? `, ${state}` : ""}`;
      tally.add(entry, (state === "current" ? 0 : labelTokens(place + 1)) + (state ? STATE_TOKENS : 0));
      return { entry, line: `[${label}${entryBody(entry.speaker, text)}` };
    })
    .sort((a, b) => chronologically(a.entry, b.entry))
    .map(({ entry, line }, place, all) =>
      place > 0 && dayOf(all[place - 1].entry) === dayOf(entry) ? line : heading(dayOf(entry)) + line,
    );
  return { context: lines.join(""), tokens: tally.total };
}

/** Counts the tokens of an entry's opening bracket and number. */
function labelTokens(number: number): number {
  return 1 + Math.ceil(String(number).length / 3);
}

/** The running size of a context. A passage is charged once, however often it is added. */
class TokenTally {
  total = 0;
  readonly #labels = new Map<number, number>();
  readonly #days = new Set<string>();

  priceOf(entry: EntryLayout, label: number): number {
    const charged = this.#labels.get(entry.passage);
    if (charged !== undefined) return label - charged;
    return (this.#days.has(dayOf(entry)) ? 0 : HEADING_TOKENS) + label + entry.tokens;
  }

  add(entry: EntryLayout, label: number): void {
    this.total += this.priceOf(entry, label);
    this.#labels.set(entry.passage, label);
    this.#days.add(dayOf(entry));
  }
}

/** The date on the speaker's own calendar. */
function dayOf(entry: EntryLayout): string {
  return entry.at.slice(0, 10);
}

function chronologically(a: EntryLayout, b: EntryLayout): number {
  if (dayOf(a) !== dayOf(b)) return dayOf(a) < dayOf(b) ? -1 : 1;
  return a.time - b.time || a.passage - b.passage;
}

function heading(day: string): string {
  const date = new Date(day);
  return `${WEEKDAYS[date.getUTCDay()]} ${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]} ${day.slice(0, 4)}\n`;
}
