import type { Message } from "../../formats/datasets/dataset.ts";
import type { Item, Retrieved } from "./retriever.ts";

/** One thing that recall should bring back for a question. */
export interface GoldEvidence {
  /** What the report calls it. */
  name: string;
  isIn(item: Item): boolean;
  /** Whether a model would be able to read it. Being listed among the items is not enough. */
  isShown(retrieved: Retrieved): boolean;
}

/**
 * A data set's message as evidence. Any part of it may matter, so it counts as shown only if all of it is.
 */
export function messageEvidence({ ref, text }: Message): GoldEvidence {
  const isIn = (item: Item): boolean => item.ref === ref;
  return { name: ref, isIn, isShown: (retrieved) => covers(shownPassages(retrieved, isIn), plain(text)) };
}

/** A stored memory as evidence, by its id or ref. Any passage of it counts. */
export function memoryEvidence(name: string): GoldEvidence {
  const isIn = (item: Item): boolean => item.id === name || item.ref === name;
  return { name, isIn, isShown: (retrieved) => shownPassages(retrieved, isIn).length > 0 };
}

/** A text as evidence. It counts in any memory, ignoring case. */
export function textEvidence(text: string): GoldEvidence {
  const isIn = (item: Item): boolean => plain(item.text).includes(plain(text));
  return { name: text, isIn, isShown: (retrieved) => shownPassages(retrieved, isIn).length > 0 };
}

function shownPassages({ items, context }: Retrieved, isIn: (item: Item) => boolean): string[] {
  const shown = plain(context);
  return items
    .filter(isIn)
    .map(({ text }) => plain(text))
    .filter((passage) => shown.includes(passage));
}

/** Whether the passages, which may overlap, leave out nothing of the text but spaces. */
function covers(passages: string[], text: string): boolean {
  const covered = Uint8Array.from(text.split(""), (character) => Number(character === " "));
  for (const passage of passages) {
    const start = text.indexOf(passage);
    if (start >= 0) covered.fill(1, start, start + passage.length);
  }
  return !covered.includes(0);
}

/** Normalises a text for comparison, because a context indents and escapes what it quotes. */
function plain(text: string): string {
  return text.replaceAll("\\", "").replace(/\s+/g, " ").trim().normalize().toLowerCase();
}
