/** Chooses what a writer is shown for a repair: only the lines and passages that the findings concern. */
import { groupBy } from "../../../core/batches.ts";
import { asData } from "../../../core/prompt.ts";
import type { Draft } from "../compile/draft.ts";
import { createMatcher } from "../compile/nearby.ts";
import { showIndex } from "../compile/show-index.ts";
import { sentencesOn } from "../gates/changes.ts";
import type { Finding } from "../gates/finding.ts";
import { citationsIn, plain } from "../pages/inline.ts";
import { HEADING, outlineOf } from "../pages/sentences.ts";
import { withContext } from "../sources/context.ts";
import { partsOf } from "../sources/passages.ts";
import { isPage } from "../vault/layout.ts";
import type { Cited } from "../vault/state.ts";
import { showPage } from "./related.ts";

const LONGEST_PAGE = 30_000;
const LIKELY_PASSAGES = 2;

/**
 * Returns the passages that the findings' sentences and evidence cite, and those most like each sentence. A
 * draft that changed nothing is shown its first part again.
 */
export async function passagesBehind({ vaultState, sources }: Draft, findings: Finding[]): Promise<Cited[]> {
  const { files } = vaultState;
  const all = (await Promise.all(sources.map((source) => vaultState.passagesOf(source)))).flat();
  if (findings.some(({ rule }) => rule === "no-change")) return partsOf(all).at(0) ?? [];
  const pages = [...new Set(findings.flatMap(({ page }) => page ?? []))];
  // A finding may be about a sentence that the draft took out.
  const sentences = [...(await sentencesOn(files, pages)), ...(await sentencesOn(files.base(), pages))];
  const match = createMatcher(all, ({ text }) => text);
  const citations = findings.flatMap(({ sentence = "", evidence = "" }) => [
    ...(sentences.find(({ text }) => text === sentence)?.citations ?? []),
    ...citationsIn(evidence),
    ...match(sentence, LIKELY_PASSAGES).map(({ item }) => item.citation),
  ]);
  return withContext(vaultState, await vaultState.cited(citations), 0);
}

/** Formats the index, and the faulty lines of each page. A page is shown whole if its fault has no line. */
export async function showFaultyPages({ vaultState }: Draft, findings: Finding[]): Promise<string> {
  const { files } = vaultState;
  const byPage = groupBy(findings, ({ page = "" }) => page);
  const texts = await files.readAll([...byPage.keys()].filter((page) => isPage(page) && files.has(page)));
  const pages = [...texts].map(([path, text]) => {
    const lines = findLines(text, byPage.get(path) ?? []);
    return lines ? asData("excerpt", lines.join("\n"), { path }) : showPage(path, text, LONGEST_PAGE);
  });
  const about = [...vaultState.changedPages(), ...findings.map(({ message }) => message)].join("\n");
  return [await showIndex(vaultState, about), ...pages].join("\n\n");
}

/** Returns a page's headings and faulty sentences as they are written, or undefined if one is not found. */
function findLines(page: string, findings: Finding[]): string[] | undefined {
  const { sentences, labels } = outlineOf(page);
  const all = [...sentences, ...labels.map((label) => ({ ...label, text: plain(label.written) }))];
  const faulty = findings.map(({ sentence }) => all.find(({ text }) => text === sentence));
  if (faulty.includes(undefined)) return undefined;
  return all
    .filter((each) => faulty.includes(each) || HEADING.test(each.written))
    .sort((a, b) => a.line - b.line)
    .map(({ written }) => written);
}
