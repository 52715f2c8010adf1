import type { Memory, Span } from "../../core/memory.ts";
import { splitPassages } from "../../core/text/split.ts";

/** How many characters a model reads at once. */
const READING = 6_000;

/** A short memory whole, or a passage of a long one. */
export interface Excerpt extends Span, Pick<Memory, "id" | "text" | "speaker" | "at"> {}

/** Groups memories into excerpts for one model call each. A group is from one thread, in stored order. */
export function readingsOf(memories: Omit<Memory, "replacedBy">[]): Excerpt[][] {
  const readings: Excerpt[][] = [];
  const open = new Map<string | null, { excerpts: Excerpt[]; size: number }>();
  for (const { id, text, speaker, at, thread } of memories) {
    for (const span of splitPassages(text)) {
      let reading = open.get(thread);
      if (!reading || reading.size >= READING) {
        reading = { excerpts: [], size: 0 };
        open.set(thread, reading);
        readings.push(reading.excerpts);
      }
      reading.excerpts.push({ id, speaker, at, ...span, text: text.slice(span.start, span.end) });
      reading.size += span.end - span.start;
    }
  }
  return readings;
}
