import type { FoundNote } from "../../store/notes.ts";

/** The priority of a note that the user kept. No other note reaches it. */
export const KEPT = 10;
/** A note less likely than this to last is left out of lists and briefs, but can still match a prompt. */
export const LIKELY = 0.5;
/** The length in characters of a usual note, and of what a brief puts before each. */
const USUAL_LENGTH = 90;
const LABEL_LENGTH = 30;

/**
 * Scores a note's value in a brief, relative to its length. Standing notes score higher. So do notes that
 * change something, because the statement that they outdate may be shown with no link to them.
 */
export function priorityOf({ status, source, lasting, standing, change, start, end }: FoundNote): number {
  if (status === "kept") return KEPT;
  if (status === "dropped" || source !== "user" || lasting < LIKELY) return 0;
  const size = (end - start + LABEL_LENGTH) / (USUAL_LENGTH + LABEL_LENGTH);
  return (lasting ** 2 * (1 + 0.6 * standing + 0.4 * change)) / size ** 0.3;
}
