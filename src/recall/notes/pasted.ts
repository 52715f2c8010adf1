/**
 * Tells the text that a user pasted into a message from the words that they wrote. Pasted text never enters a brief by
 * itself, so each rule here errs towards calling text pasted.
 */
import type { Span } from "../../core/memory.ts";
import { LIST_ITEM } from "./lists.ts";

/** A message of several lines that is longer than this is taken for a paste as a whole. */
const LONGEST_TYPED = 1_800;

/** Code fences, block quotes, markup elements, and quotations of five or more words. */
const ENCLOSED =
  /```[\s\S]*?(?:```|$)|"""[\s\S]*?(?:"""|$)|^ *>.*|<([a-z][\w-]{0,30})(?: [^<>]*)?>[\s\S]*?<\/\1>|<!--[\s\S]*?(?:-->|$)|(?<!\w)["“„«](?:[^\s"“”«»]+\s+){4}[^"“”«»]*["”“»]|「[^」]{12,}」/gm;

/** The lines of an error or a stack trace. */
const PROGRAM_OUTPUT =
  /^ *(?:[\w.]*(?:Error|Exception)(?: ?\[\w+\])?:|(?:error|fatal|panic|warning)(?:\[\w+\]| [A-Z]+\d+)?: |Traceback |npm (?:ERR!|error) |at \S.*:\d+|File ".*", line \d).*/gm;

/** Words that point at a text from somewhere else. */
const SOURCE =
  "this|these|that|following|below|here|says?|said|reads?|wrote|writes|sent|got|found|from|pasted?|pasting|copied|forward\\w*|fwd|e-?mail|message|letter|notice|note|text|article|page|post|review|readme|docs?|guide|issue|ticket|comment|error|logs?|output|diff|[Ss]ummari[sz]e|[Tt]ranslate|[Rr]ewrite|[Pp]roofread|tl;?dr";
/** The stems of "summarise", "translate", "correct" and "the following" in other languages. */
const SOURCE_IN_OTHER_LANGUAGES =
  "zusammen|übersetz|korrigier|folgend|r[eé]sum|tradu[cizt]|corrig|siguiente|suivant|seguinte|riassum|переве[ди]|резюм|перескаж|кратко|исправ|следующ|要約|翻訳|以下|总结|翻译|요약|번역";
/** Words with which users introduce a list of their own. */
const OWN_LIST =
  /\b(?:(?:my|our|ground|house|some|few|two|three|four) (?:\w+ )?(?:rules|conventions|preferences|things|constraints)|about me|remember|from now on|going forward|for the record)\b[^:\n]*:?\s*$/i;

/** A rule or a statement about oneself that a list completes: "Never do these:", "I'm allergic to:". */
const OWN_OPENING = new RegExp(
  String.raw`^(?:(?:please )?(?:never|always|avoid|do not|don['’]?t)\b|(?:rules|conventions|constraints)(?: for .*)?:|(?:i|we|my|our)\b(?!.*\b(?:${SOURCE})\b))`,
  "i",
);

/** Everything after one of these is pasted. */
const OPENERS = [
  // A line that ends in a colon, in any language.
  /^.*[:：] *\n/gm,
  // A line that points at what follows it.
  new RegExp(String.raw`^.*\b(?:${SOURCE})\b.{0,60}\n(?=\n|[A-Z#<["“*-])`, "gim"),
  // "Summarise this: ...", on one line.
  new RegExp(String.raw`^.*?\b(?:${SOURCE})\b[^.!?:\n]{0,40}: (?=[A-Z"“'])`, "gm"),
  new RegExp(String.raw`^.*?(?:${SOURCE_IN_OTHER_LANGUAGES})[^.!?。:：\n]{0,40}(?:: |：)`, "gim"),
  // The start of an email, a Markdown document or a separated block.
  /^(?=(?:From|Subject|To): |#{1,3} \S|-{3,}|={3,}|Dear )/gm,
];

/** The pasted parts of a message, in no order. They may overlap. */
export function findPasted(text: string): Span[] {
  if (text.length > LONGEST_TYPED && text.trim().includes("\n")) return [{ start: 0, end: text.length }];
  const enclosed = [...text.matchAll(ENCLOSED), ...text.matchAll(PROGRAM_OUTPUT)].map(
    ({ index, 0: match }) => ({
      start: index,
      end: index + match.length,
    }),
  );
  const isEnclosed = (place: number): boolean =>
    enclosed.some(({ start, end }) => start <= place && place < end);
  const opened = OPENERS.flatMap((opener) => [...text.matchAll(opener)])
    .filter(
      ({ index, 0: match }) => !isOwnList(match, text.slice(index + match.length)) && !isEnclosed(index),
    )
    .map(({ index, 0: match }) => index + match.length)
    // A fence says where the paste ends, and the user's own words may follow it.
    .filter((start) => !/^\s*```/.test(text.slice(start)));
  return opened.length > 0 ? [...enclosed, { start: Math.min(...opened), end: text.length }] : enclosed;
}

function isOwnList(introduction: string, rest: string): boolean {
  return OWN_LIST.test(introduction) || (OWN_OPENING.test(introduction) && LIST_ITEM.test(rest.trimStart()));
}
