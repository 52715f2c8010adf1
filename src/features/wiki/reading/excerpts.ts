/** Splits pages and sources into the excerpts that are indexed as memories. */
import { groupWhile } from "../../../core/batches.ts";
import { type Memory, WIKI_KIND, WIKI_SOURCE_KIND } from "../../../core/memory.ts";
import { fieldsOf } from "../pages/front-matter.ts";
import { plain } from "../pages/inline.ts";
import { HEADING, hasWords, type Sentence, sentencesOf, TABLE_RULE } from "../pages/sentences.ts";
import { type Passage, passagesIn } from "../sources/passages.ts";
import { isLeadIn, withoutImages } from "../sources/quotable.ts";
import { nameOf } from "../vault/layout.ts";
import { type Source, textPath } from "../vault/state.ts";

/**
 * The most characters in an excerpt of a page. With its title, an excerpt then fits in one passage of recall, so no
 * sentence is separated from its label.
 */
const PAGE_EXCERPT = 600;
/** A passage shorter than this is indexed together with the next one. */
const SHORT_PASSAGE = 150;

export type Address = Pick<Memory, "scope" | "id">;

/** The message that each citation of a thread leads to. */
export type CitedMessages = Map<string, Address>;

export interface Excerpt {
  kind: string;
  text: string;
  metadata: { vault: string; page: string; title: string; review: string | null; citations?: string[] };
  /** The messages that it cites. It is given as current only while they are. */
  messages: Address[];
  from: number;
  to: number;
}

/** A page's excerpts are whole sentences of one section that cite the same messages, after the title and heading. */
export function splitPageIntoExcerpts(
  vault: string,
  page: string,
  text: string,
  messages: CitedMessages,
): Excerpt[] {
  const citedBy = ({ citations }: Sentence): Address[] =>
    citations.flatMap((each) => messages.get(each) ?? []);
  const keyOf = (sentence: Sentence): string =>
    `${citedBy(sentence).map(({ id }) => id)} ${sentence.section}`;
  const fields = fieldsOf(text);
  const title = String(fields.title ?? nameOf(page));
  const metadata = { vault, page, title, review: typeof fields.review === "string" ? fields.review : null };
  const groups = groupWhile(
    sentencesOf(text),
    (group, next) => keyOf(group[0]) === keyOf(next) && lengthOf([...group, next]) <= PAGE_EXCERPT,
  );
  return groups.map((group) => {
    const [{ section, line: from }, last] = [group[0], group[group.length - 1]];
    return {
      kind: WIKI_KIND,
      text: `${trail([title, section])}: ${group.map((each) => each.text).join(" ")}`,
      metadata,
      messages: citedBy(group[0]),
      from,
      to: last.line + last.written.split("\n").length - 1,
    };
  });
}

/** A source's excerpts are its passages, each with any question or introduction that leads into it. */
export function splitSourceIntoExcerpts(
  vault: string,
  source: Source,
  text: string,
  messages: CitedMessages,
): Excerpt[] {
  const passages = passagesIn(text, source.key)
    .filter((passage) => !HEADING.test(passage.text))
    .map((passage) => ({ ...passage, text: readable(passage.text) }))
    .filter((passage) => hasWords(passage.text));
  const groups = groupWhile(
    passages,
    (group, next) =>
      isSamePlace(group[0], next) &&
      messages.get(group[0].citation)?.id === messages.get(next.citation)?.id &&
      readsOnInto(group, next),
  );
  const lineAt = lineCounter(text);
  return groups.flatMap((group) => {
    const [{ headings, label, citation, start }, { end }] = [group[0], group[group.length - 1]];
    const title = [trail([source.title, ...headings.slice(-2)]), label].filter(Boolean).join(", ");
    const citations = group.map((each) => each.citation);
    const place = {
      kind: WIKI_SOURCE_KIND,
      metadata: { vault, page: textPath(source), title, review: "unreviewed", citations },
      messages: [messages.get(citation) ?? []].flat(),
      from: lineAt(start),
      to: lineAt(end),
    };
    return splitTable(group.map((each) => each.text).join("\n")).map((text) => ({ ...place, text }));
  });
}

function isSamePlace(a: Passage, b: Passage): boolean {
  return a.headings === b.headings && a.label === b.label;
}

/** An answer stays with its question, and so a short answer is not joined to the next question. */
function readsOnInto(group: Passage[], next: Passage): boolean {
  if (isLeadIn(group[group.length - 1].text)) return lengthOf(group) < PAGE_EXCERPT;
  return lengthOf(group) < SHORT_PASSAGE && !isLeadIn(next.text);
}

function readable(markdown: string): string {
  return /^\s*(```|~~~)/.test(markdown) ? markdown : plain(withoutImages(markdown));
}

/** Cuts a long table into pieces that each have its head, without which a row means nothing. */
function splitTable(text: string): string[] {
  const lines = text.split("\n");
  const rule = lines.findIndex((line) => TABLE_RULE.test(line));
  if (rule < 1) return [text];
  const rows = lines.slice(rule + 1).map((row) => ({ text: row }));
  const pieces = groupWhile(rows, (group, next) => lengthOf([...group, next]) <= PAGE_EXCERPT);
  const withHead = (piece: typeof rows, place: number): string =>
    [...lines.slice(place === 0 ? 0 : rule - 1, rule), ...piece.map((row) => row.text)].join("\n");
  return pieces.length > 0 ? pieces.map(withHead) : [text];
}

/** Returns a function that gives the line of an offset. The offsets must not decrease. */
function lineCounter(text: string): (offset: number) => number {
  let [line, position] = [1, 0];
  return (offset) => {
    for (; position < offset; position++) if (text[position] === "\n") line++;
    return line;
  };
}

function trail(names: string[]): string {
  return [...new Set(names)].filter(Boolean).join(" › ");
}

function lengthOf(parts: { text: string }[]): number {
  return parts.reduce((sum, { text }) => sum + text.length, 0);
}
