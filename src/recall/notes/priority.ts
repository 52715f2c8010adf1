import type { FoundNote } from "../../store/notes.ts";

/** The priority of a note that the user kept. No other note reaches it. */
export const KEPT = 10;
/** A less likely note is not listed, and does not enter a brief. It can still come with a prompt that it bears on. */
export const LIKELY = 0.5;
/** The length in characters of a usual note, and of what a brief puts before each. */
const USUAL_LENGTH = 90;
const LABEL_LENGTH = 30;

/**
 * What a note is worth in a brief, for the room that it takes. A note that matters in most conversations is worth more,
 * and so is one that changes something, as the statement that it outdates may be handed over without a link to it.
 */
export function priorityOf({ status, source, lasting, standing, change, start, end }: FoundNote): number {
  if (status === "kept") return KEPT;
  if (status === "dropped" || source !== "user" || lasting < LIKELY) return 0;
  const size = (end - start + LABEL_LENGTH) / (USUAL_LENGTH + LABEL_LENGTH);
  return (lasting ** 2 * (1 + 0.6 * standing + 0.4 * change)) / size ** 0.3;
}
