import { join } from "node:path";
import { textToEmbed } from "../../src/recall/passages.ts";
import type { SearchIndex } from "../../src/store/search.ts";
import { openSqlite } from "../../src/store/sqlite/index.ts";
import { MAIN_SCOPE, STORE_FILE } from "./product.ts";

/** Looks beneath the public API, at the index of a prepared store. */
export async function withIndex<Result>(
  folder: string,
  work: (index: SearchIndex) => Promise<Result>,
): Promise<Result> {
  const database = await openSqlite(join(folder, STORE_FILE));
  return work(await database.search([MAIN_SCOPE], { now: Date.now() })).finally(() => database.close());
}

/** What was embedded of each passage, by its number, in a store of one scope from which nothing was removed. */
export async function passageTexts(index: SearchIndex): Promise<Map<number, string>> {
  const entries = await index.entries(Array.from({ length: index.statistics.passages }, (_, row) => row + 1));
  const memories = await index.memories(entries.map(({ memory }) => memory));
  return new Map(
    entries.flatMap((entry) => {
      const memory = memories.get(entry.memory);
      return memory ? [[entry.passage, textToEmbed(memory, entry)]] : [];
    }),
  );
}
