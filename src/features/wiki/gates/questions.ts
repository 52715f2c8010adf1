/** Divides a draft into requests to the reviewer. */
import { chunksOf } from "../../../core/batches.ts";
import type { Draft } from "../compile/draft.ts";
import { PART, partsOf } from "../sources/passages.ts";
import type { Cited } from "../vault/state.ts";
import { type Claimed, sentencesOn, versionOf } from "./changes.ts";
import { MOST_AT_ONCE } from "./listing.ts";
import type { KeyPoint } from "./verdict.ts";

export interface Question {
  /** The text whose key points are asked for. If it is empty, only the cited passages are shown. */
  part: Cited[];
  /** The first `judged` sentences need a verdict. The others are shown because they may cover key points. */
  sentences: Claimed[];
  judged: number;
  /** The points of an earlier review that a repair may have covered. */
  openPoints: KeyPoint[];
  /** The pages to compare with the index. */
  newPages: string[];
}

/** Asks about the whole of each source. A sentence goes with the first part that it cites, or with part one. */
export async function askAboutSources(draft: Draft, fresh: Claimed[]): Promise<Question[]> {
  const { vaultState, sources } = draft;
  const parts = (await Promise.all(sources.map((source) => vaultState.passagesOf(source)))).flatMap(partsOf);
  const partOf = new Map(parts.flatMap((part) => part.map(({ citation }) => [citation, part])));
  const findPart = ({ citations }: Claimed): Cited[] =>
    citations.map((each) => partOf.get(each)).find(Boolean) ?? parts[0];
  const freshIn = (part: Cited[]): Claimed[] => fresh.filter((sentence) => findPart(sentence) === part);
  const current = await sentencesOn(vaultState.files, await pagesOn(draft));
  return packParts(parts, (part) => freshIn(part).length).flatMap((some) => {
    const own = some.flatMap(freshIn).sort((a, b) => a.page.localeCompare(b.page, "en") || a.line - b.line);
    const first = own.slice(0, MOST_AT_ONCE);
    const isFirst = new Set(first.map(versionOf));
    const others = current
      .filter(({ citations }) => citations.some((each) => some.includes(partOf.get(each) ?? [])))
      .filter((sentence) => !isFirst.has(versionOf(sentence)));
    return [
      {
        part: some.flat(),
        sentences: [...first, ...others],
        judged: first.length,
        openPoints: [],
        newPages: [],
      },
      ...askAboutSentences(own.slice(MOST_AT_ONCE), []),
    ];
  });
}

export function askAboutSentences(fresh: Claimed[], openPoints: KeyPoint[]): Question[] {
  return chunksOf(fresh, MOST_AT_ONCE).map((sentences) => ({
    part: [],
    sentences,
    judged: sentences.length,
    openPoints,
    newPages: [],
  }));
}

/** Puts parts together while their text and their sentences fit in one request. */
export function packParts(parts: Cited[][], countSentences: (part: Cited[]) => number): Cited[][][] {
  const packs: { parts: Cited[][]; size: number; sentences: number }[] = [];
  for (const part of parts) {
    const size = part.reduce((sum, { text }) => sum + text.length, 0);
    const sentences = countSentences(part);
    const last = packs.at(-1);
    if (last && last.size + size <= PART && last.sentences + sentences <= MOST_AT_ONCE) {
      last.parts.push(part);
      last.size += size;
      last.sentences += sentences;
    } else packs.push({ parts: [part], size, sentences });
  }
  return packs.map((pack) => pack.parts);
}

/** The pages that the draft changes, and those that cited its sources before. */
async function pagesOn({ vaultState, sources }: Draft): Promise<string[]> {
  const citing = await Promise.all(
    sources.filter(({ compiled }) => compiled).map((source) => vaultState.pagesCiting(source)),
  );
  return [...new Set([...vaultState.changedPages(), ...citing.flat()])].sort();
}
