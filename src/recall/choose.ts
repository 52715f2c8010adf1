import { type Memory, type Span, WIKI_KIND, WIKI_SOURCE_KIND } from "../core/memory.ts";
import { withLabels } from "../core/titles.ts";
import type { IndexEntry, SearchIndex } from "../store/search.ts";
import { type Entry, fit } from "./context.ts";
import { OUTDATES } from "./notes/link.ts";
import type { Hit, Update } from "./rank.ts";
import type { RecallItem, RecallRequest } from "./types.ts";

/** A shorter text, such as "Yes, please", depends on its context, so it is never treated as a duplicate. */
const FEWEST_WORDS = 4;
const FILLER = /^(?:an|the|please|really|very|actually|basically|ok|okay|btw|fyi)$/;

/** Its `text` is as the context shows it, which for a document begins with the title. */
export interface Choice extends Entry, Pick<RecallItem, "outdatedBy"> {
  hit: Hit;
  memory: Memory;
  span: Span;
}

/**
 * Picks the best hits that fit, loads their texts and drops duplicates. `current` holds the statements that
 * outdate a chosen hit and were not chosen themselves, which the context must also show.
 */
export async function choose(
  hits: Hit[],
  { limit, budget }: Pick<RecallRequest, "limit" | "budget">,
  index: SearchIndex,
): Promise<{ chosen: Choice[]; current: Entry[] }> {
  const fitting = fit(hits, limit, budget, (hit) => outdating(hit)?.entry);
  const memories = await index.memories(
    fitting.flatMap((hit) => [hit.entry.memory, outdating(hit)?.entry.memory ?? 0]),
  );
  const entryOf = (entry: IndexEntry): Entry => {
    const memory = memories.get(entry.memory);
    return { entry, text: memory ? withLabels(memory, memory.text.slice(entry.start, entry.end)) : "" };
  };
  const distinct = new Map<string | number, Choice>();
  const unwanted = new Set(fitting);
  for (const hit of fitting) {
    const { entry } = hit;
    const [memory, update] = [memories.get(entry.memory), outdating(hit)];
    const successor = update && memories.get(update.entry.memory);
    const choice: Choice | undefined = memory && {
      ...entryOf(entry),
      hit,
      memory,
      span: { start: entry.start, end: entry.end },
    };
    if (!choice || distinct.has(duplicateKey(choice))) continue;
    if (update && successor) {
      const text = successor.text.slice(update.successor.start, update.successor.end);
      Object.assign(choice, { state: "outdated", outdatedBy: { id: successor.id, at: successor.at, text } });
    }
    distinct.set(duplicateKey(choice), choice);
    unwanted.delete(hit);
  }
  for (const { hit } of findQuotedInOthers([...distinct.values()])) unwanted.add(hit);
  if (unwanted.size > 0)
    return choose(
      hits.filter((hit) => !unwanted.has(hit)),
      { limit, budget },
      index,
    );

  const chosen = [...distinct.values()];
  const needed = new Map(
    chosen
      .flatMap(({ hit, outdatedBy }) => (outdatedBy && outdating(hit)) ?? [])
      .map(({ entry }) => [entry.passage, entry]),
  );
  for (const { entry } of chosen) needed.delete(entry.passage);
  return { chosen, current: [...needed.values()].map((entry) => ({ ...entryOf(entry), state: "current" })) };
}

/**
 * Finds the passages of a wiki that add nothing to another choice. A source gives way to a page or a message that has all
 * its words. A page gives way only to a source that ranks higher and says more.
 */
function findQuotedInOthers(all: Choice[]): Choice[] {
  const isSource = ({ memory }: Choice): boolean => memory.kind === WIKI_SOURCE_KIND;
  if (!all.some(isSource)) return [];
  const texts = all.map(bareText);
  const holds = (outer: number, inner: number): boolean => texts[outer].includes(texts[inner]);
  return all.filter((choice, place) => {
    if (isSource(choice)) return all.some((other, at) => !isSource(other) && holds(at, place));
    if (choice.memory.kind !== WIKI_KIND) return false;
    return all.slice(0, place).some((other, at) => isSource(other) && holds(at, place) && !holds(place, at));
  });
}

/** The words alone. A page's excerpt begins with its title and a colon, which are left out. */
function bareText({ memory, span }: Choice): string {
  const text = memory.text.slice(span.start, span.end);
  const body = memory.kind === WIKI_KIND ? text.replace(/^.*?: /, "") : text;
  return ` ${body.replace(/[^\p{L}\p{M}\p{N}]+/gu, " ").trim()} `;
}

function outdating({ updates }: Hit): Update | undefined {
  return updates.find(({ probability }) => probability >= OUTDATES);
}

/**
 * Returns a key that is equal for one speaker's same words, ignoring spacing, punctuation, filler and the
 * case of plain words. Other differences may matter, such as `-d` and `-D`, or the day that "today" means.
 */
function duplicateKey({ entry, text }: Entry): string | number {
  const words = plainWords(text);
  return words.length < FEWEST_WORDS ? entry.passage : JSON.stringify([entry.speaker, entry.about, words]);
}

export function plainWords(text: string): string[] {
  return `${text} `
    .split(/[.,!;:]*\s+/)
    .map((word) => (/^\p{Lu}[\p{Ll}'’]+$|^[AI]$/u.test(word) ? word.toLowerCase() : word))
    .filter((word) => word !== "" && !FILLER.test(word));
}
