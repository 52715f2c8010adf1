/** What is never handed to a model unasked: what the user has dismissed, and what the model's client has loaded. */
import { noSuchMemory } from "../../core/errors.ts";
import type { Memory } from "../../core/memory.ts";
import type { InstructionFile } from "../../services/instruction-files.ts";
import type { Database } from "../../store/database.ts";
import type { RecordCollection } from "../../store/records.ts";
import { type Excerpt, textOf } from "./excerpts.ts";

/** A shorter quotation may be part of a sentence that says something else. */
const FEWEST_WORDS = 3;

export type Withholds = (memory: Pick<Memory, "id"> & Partial<Memory>, quotation: string) => boolean;

function dismissedIn(scope: string): RecordCollection {
  return { scope, collection: "dismissed" };
}

export async function findWithheld(
  database: Database,
  scopes: string[],
  loaded: InstructionFile[] = [],
): Promise<Withholds> {
  const dismissed = new Set<string>();
  await database.read(async ({ records }) => {
    for (const scope of scopes)
      for (const { key } of await records.list(dismissedIn(scope))) dismissed.add(key);
  });
  const lines = loaded.flatMap(({ text }) => text.split(/\n\s*\n|\n(?=\s*(?:[-*#]|\d+\.) )/));
  const instructions = lines.map(wordsOf).join("\n");
  return ({ id, kind, metadata }, quotation) => {
    // A seeded copy of a loaded file is either the same as that file, or out of date.
    if (dismissed.has(id) || (kind === "document" && loaded.some(({ file }) => file === metadata?.file)))
      return true;
    const words = wordsOf(quotation);
    return words.trim().split(" ").length >= FEWEST_WORDS && statesWhole(instructions, words);
  };
}

/** A memory's later versions are not dismissed with it, since they may correct it. */
export function setDismissed(
  database: Database,
  { scope, id }: Pick<Memory, "scope" | "id">,
  dismissed: boolean,
): Promise<{ id: string }> {
  return database.write([scope], async (writer) => {
    if (!(await writer.get(scope, id))) throw noSuchMemory(scope, id);
    if (dismissed) await writer.records.put(dismissedIn(scope), id, true, [id]);
    else await writer.records.delete(dismissedIn(scope), id);
    return { id };
  });
}

/** Lower-case words without markup, each after a space, with a line for each sentence. */
function wordsOf(text: string): string {
  const sentences = text.toLowerCase().split(/[.!?:]+(?:\s+|$)/);
  const words = sentences.map((sentence) => sentence.match(/\p{L}[\p{L}\p{N}]*|\p{N}+/gu)?.join(" ") ?? "");
  return words
    .filter(Boolean)
    .map((each) => ` ${each} `)
    .join("\n");
}

/** The words must begin a sentence, so that "use tabs here" is not found in "never use tabs here". */
function statesWhole(instructions: string, words: string): boolean {
  return `\n${instructions}`.includes(`\n${words}`);
}

/**
 * Filters a statement and those that may outdate it. If one that is outdated stays, the current one stays beside it,
 * so that it is not taken for current.
 */
export function withoutWithheld<Each extends Excerpt>(group: Each[], withholds: Withholds): Each[] {
  const kept = group.filter((each) => !withholds(each.memory, textOf(each)));
  return kept.some(({ outdated }) => outdated) ? group : kept;
}
