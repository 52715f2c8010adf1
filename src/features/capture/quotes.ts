/** Picks out of what was said the sentences that a later reader needs. Nothing is reworded. */
import { excerpt } from "../../core/text/phrases.ts";
import { splitSentences } from "../../core/text/sentences.ts";
import { DECIDES } from "../../recall/notes/decisions.ts";

const LONGEST_QUOTE = 300;

/** From a user, these lay down a rule. From an agent, they mostly describe code. */
const ORDERS = /^use\b|\b(must|never|always|do not|don['’]t|prefer)\b/i;
const LOOKS_AHEAD =
  /\b(next|todo|to do|still (need|ha(s|ve) to|fail)\w*|remain(s|ing)|not yet|follow[- ]up|left to)\b/i;

export interface Turn {
  speaker: string | null;
  text: string;
  kind?: string;
  at?: string;
}

export function decisionsIn(turns: Turn[]): string[] {
  const decides = (sentence: string, speaker: string | null): boolean =>
    DECIDES.test(sentence) || (speaker === "user" && ORDERS.test(sentence));
  const quotes = turns.flatMap((turn) =>
    turn.kind === "decision" ? clipped(turn.text) : pickQuotes([turn], decides),
  );
  return [...new Set(quotes)];
}

export function nextStepsIn(turns: Turn[]): string[] {
  return pickQuotes(turns, (sentence) => LOOKS_AHEAD.test(sentence));
}

function pickQuotes(turns: Turn[], wanted: (sentence: string, speaker: string | null) => boolean): string[] {
  const quotes = turns.flatMap(({ speaker, text: whole }) => {
    const text = whole.replace(/```[\s\S]*?(```|$)/g, "");
    return splitSentences(text)
      .map(({ start, end }) => text.slice(start, end))
      .filter((sentence) => !/[?:]\s*$/.test(sentence) && wanted(sentence, speaker));
  });
  return [...new Set(quotes.map((quote) => clipped(quote)))];
}

/** On one line, and no longer than `most`. */
export function clipped(text: string, most = LONGEST_QUOTE): string {
  return excerpt(text.replace(/\s+/g, " ").trim(), most);
}

/**
 * Formats lists under headings within a length. The lists take turns adding items, so none crowds out
 * another.
 */
export function sectionsWithin(characters: number, sections: Record<string, string[]>): string {
  const kept = Object.entries(sections).map(([heading, items]) => ({
    heading,
    items,
    lines: [] as string[],
  }));
  let charactersLeft = characters;
  for (let place = 0; kept.some(({ items }) => place < items.length); place++) {
    for (const { heading, items, lines } of kept.filter(({ items }) => place < items.length)) {
      const line = `${lines.length === 0 ? `${heading}:\n` : ""}- ${items[place]}\n`;
      if (line.length > charactersLeft) continue;
      charactersLeft -= line.length;
      lines.push(line);
    }
  }
  return kept
    .flatMap(({ lines }) => lines)
    .join("")
    .trimEnd();
}
