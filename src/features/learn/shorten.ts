import { excerpt } from "../../core/text/phrases.ts";

const SHORTEST_LINE = 120;
const GAP = "  […]";

/**
 * Fits a trajectory into so many characters. The longest lines, which are what tools returned, lose their
 * ends first. If that is not enough the middle goes, since an attempt's start and end say the most.
 */
export function shorten(text: string, characters: number): string {
  if (text.length <= characters) return text;
  const lines = text.split("\n");
  for (let width = characters; width >= SHORTEST_LINE; width = Math.floor(width * 0.8)) {
    const narrowed = lines.map((line) => excerpt(line, width)).join("\n");
    if (narrowed.length <= characters) return narrowed;
  }
  const narrowest = lines.map((line) => excerpt(line, SHORTEST_LINE)).join("\n");
  if (narrowest.length <= characters) return narrowest;
  const half = Math.floor((characters - GAP.length) / 2) - 1;
  return [narrowest.slice(0, half), GAP, narrowest.slice(-half)].join("\n").toWellFormed();
}
