/** Finds where a wiki's pages do not fit together. Every finding is a warning, for the owner to judge. */
import { groupBy } from "../../../core/batches.ts";
import type { Entailer } from "../../../models/entailer.ts";
import type { Watch } from "../../../runs/run.ts";
import { findContradictions } from "../../verify/contradictions.ts";
import { type Placed, placeOf } from "../gates/changes.ts";
import type { Finding } from "../gates/finding.ts";
import { aliasesIn } from "../pages/aliases.ts";
import { linkTo } from "../pages/inline.ts";
import { identityOf, nameOf, typeOf } from "../vault/layout.ts";
import { keyOf } from "../vault/state.ts";
import type { Tree } from "../vault/tree.ts";
import { findLinks } from "./pages.ts";

const WORD = /[\p{L}\p{N}]+(?:[.+#-][\p{L}\p{N}]+)*[+#]*/gu;
const COMPANY_FORM = /,? (?:Inc|Ltd|LLC|GmbH|Corp|Co|plc)\.?$/;

interface Name {
  page: string;
  name: string;
  words: string[];
}

export function checkCoherence(files: Tree, texts: Map<string, string>, sentences: Placed[]): Finding[] {
  const links = findLinks(files, texts);
  const names = [...texts].flatMap(([page, text]) =>
    [nameOf(page), ...aliasesIn(text)].map((name): Name => ({ page, name, words: name.match(WORD) ?? [] })),
  );
  const linked = new Set(links.map(({ to }) => to));
  // A source's page is reached from its source, and a wiki of one page has nothing to link from.
  const orphans = [...texts.keys()].filter((page) => isSubject(page) && !linked.has(page) && texts.size > 1);
  return [
    ...orphans.map((page) => warning("orphan", "No other page links to it.", { page })),
    ...findDuplicates(names, sentences),
    ...findMissingLinks(names, sentences, new Set(links.map(({ from, to }) => pairOf(from, to)))),
  ];
}

/** Has the verifier compare the sentences of different pages that speak of the same thing. */
export async function checkContradictions(
  sentences: Placed[],
  entailer: Entailer | undefined,
  watch: Watch,
): Promise<{ findings: Finding[]; notices: string[] }> {
  const statements = sentences
    .filter(({ form }) => form === "prose")
    // A source's title does not say what each of its sentences is about.
    .map((each) => ({ ...each, subject: isSubject(each.page) ? nameOf(each.page) : "", group: each.page }));
  const { contradictions, notices } = await findContradictions(statements, entailer, watch);
  // A source seldom contradicts itself, so there the model has mostly taken two like things for one.
  const likely = contradictions.filter(
    ({ first, second, score }) => score === null || !shareSource(first, second),
  );
  // Quoted pages repeat each other's sentences.
  const distinct = groupBy(likely, ({ first, second }) => [first.text, second.text].sort().join("\n"));
  const findings = [...distinct.values()].map(([{ first, second }]) =>
    warning("contradiction", `${second.page}:${second.line} says: ${second.text}`, placeOf(first)),
  );
  return { findings, notices };
}

/** Two pages have one subject if they share a name, or if one name is part of the other and so is its evidence. */
function findDuplicates(names: Name[], sentences: Placed[]): Finding[] {
  const byName = groupBy(names, ({ name }) =>
    identityOf(name.replace(COMPANY_FORM, "")).replace(/(?<=\p{L}{3})s$/u, ""),
  );
  const citations = new Map(
    [...groupBy(sentences, ({ page }) => page)].map(([page, own]) => [
      page,
      new Set(own.flatMap((each) => each.citations)),
    ]),
  );
  const restsOn = (part: Name, whole: Name): boolean => {
    const own = [...(citations.get(part.page) ?? [])];
    return 2 * own.filter((citation) => citations.get(whole.page)?.has(citation)).length > own.length;
  };
  const subjects = names.filter(({ page }) => isSubject(page));
  const byWholeName = groupBy(subjects, ({ name }) => name);
  const withInitial = ({ words: [first = "", ...rest] }: Name): string => [first[0], ...rest].join(" ");
  const byInitial = groupBy(
    subjects.filter(({ words }) => words.length > 1),
    withInitial,
  );
  const pairs = [
    ...subjects
      .filter(({ words }) => words.at(0)?.length === 1)
      .flatMap((short) => byInitial.get(withInitial(short))?.map((full) => [short, full]) ?? []),
    ...[...byName.values()].flatMap(([first, ...others]) => others.map((other) => [other, first])),
    ...subjects.flatMap((whole) =>
      whole.words
        .flatMap((word) => byWholeName.get(word) ?? [])
        .filter((part) => restsOn(part, whole) && restsOn(whole, part))
        .map((part) => [part, whole]),
    ),
  ].filter(([a, b]) => a.page !== b.page && (isSubject(a.page) || isSubject(b.page)));
  return [...groupBy(pairs, ([a, b]) => [a.page, b.page].sort().join("\n")).values()].map(
    ([[{ page }, other]]) =>
      warning("same-subject", `It seems to have the subject of ${other.page}. Make them one page.`, { page }),
  );
}

/** Reports the first sentence of a page that names a subject to whose page it has no link. */
function findMissingLinks(names: Name[], sentences: Placed[], linked: Set<string>): Finding[] {
  const byFirstWord = groupBy(
    names.filter(({ words }) => words.length > 0).sort((a, b) => b.words.length - a.words.length),
    ({ words }) => words[0].toLowerCase(),
  );
  // An entity must be spelled as its page is, so that "go" is not taken for "Go".
  const isAt = ({ page, words }: Name, text: string[], place: number): boolean =>
    words.every((word, step) =>
      typeOf(page) === "entity"
        ? word === text[place + step]
        : word.toLowerCase() === text[place + step]?.toLowerCase(),
    );
  const findings: Finding[] = [];
  const reported = new Set<string>();
  for (const sentence of sentences.filter(({ form }) => form === "prose")) {
    const words = sentence.text.match(WORD) ?? [];
    for (let place = 0; place < words.length; place++) {
      const found = byFirstWord.get(words[place].toLowerCase())?.find((name) => isAt(name, words, place));
      if (!found) continue;
      place += found.words.length - 1;
      const pair = pairOf(sentence.page, found.page);
      if (!isSubject(found.page) || found.page === sentence.page || linked.has(pair) || reported.has(pair))
        continue;
      reported.add(pair);
      findings.push(
        warning("missing-link", `The page has no link to ${linkTo(found.page)}.`, placeOf(sentence)),
      );
    }
  }
  return findings;
}

function shareSource(a: Placed, b: Placed): boolean {
  return a.citations.some((citation) => b.citations.map(keyOf).includes(keyOf(citation)));
}

function isSubject(page: string): boolean {
  return typeOf(page) !== "source";
}

function pairOf(from: string, to: string): string {
  return `${from}\n${to}`;
}

function warning(rule: string, message: string, place: Partial<Finding>): Finding {
  return { severity: "warning", rule, message, ...place };
}
