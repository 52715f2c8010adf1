/**
 * Undoes the hard wraps of plain text. Joining lines that belong apart changes their meaning, so lines are joined
 * only where they are laid out as a paragraph and also read as one.
 */
import { groupWhile } from "../../core/batches.ts";
import { LIST_ITEM } from "./blocks.ts";
import { endsSentence, spaceBetween } from "./characters.ts";

/** Prose is assumed never to be wrapped at fewer columns than the first of these, and seldom at more than the second. */
const NARROWEST = 40;
const WIDEST = 132;
const LONGEST_VERSE = 56;
/** The least share of a paragraph's tokens that are plain words. */
const WORD_SHARE = 0.6;

/** A line that opens with a time, a date, a speaker or a field's name, as in a log, a transcript or a header. */
const RECORD =
  /^\s*(?:\[?\d{1,4}[-:/]\d\d|\p{Lu}\p{Ll}{2} [ \d]\d \d\d:|\[?(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL)\b|\p{Lu}[\p{L}.-]*(?: \p{Lu}[\p{L}.-]*)?: |:[\w -]+:(?: |$))/u;
/** A line of a table, a drawing, a rule, a quotation or a comment. */
const LAYOUT =
  /[^\s.!?](?: {3,}|\t)\S|\. {4,}\S|\.{5}|^\s*(?:[|#>│├└]|\/\/|\.\. |([=~*_+^-])\1\1(?! \p{L})|\+-)/u;
/** A line with a prompt, a continuation, a brace or an assignment. */
const CODE = /^\s*(?:[$%] |sudo |(?:export )?\w[\w.-]* ?= ?\S)|(?:[\\{}]|\);|&&)$/;
/** A line that opens with a path or a common program, or that has an option. */
const COMMAND =
  /^\s*(?:[.~]?\/\w|(?:apt|apt-get|brew|cargo|cd|chmod|cp|curl|docker|git|kubectl|ls|make|mkdir|mv|np[mx]|pip3?|python3?|rm|ssh|systemctl|tar|wget|yarn)(?: |$))| --?[a-z]/;
const TOKEN = /[^\s\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]+|\S/gu;
const WORD = /^[\p{Ps}\p{Pi}"'`*_]*\p{L}[\p{L}\p{M}'’-]*\p{P}*$/u;
const SENTENCE_BREAK = /[\p{L}\d)][.!?,] +\p{L}/u;

/** Puts each paragraph of a block of lines on one line, and leaves all other lines as they are. */
export function unwrap(lines: string[]): string {
  const runs = groupWhile(lines, continues);
  const width = runs
    .filter((run) => run.length > 1)
    .flat()
    .reduce((widest, line) => Math.max(widest, displayWidth(line)), NARROWEST);
  return runs.map((run) => (isProse(run) ? joinWrapped(run, width) : run.join("\n"))).join("\n");
}

/** Whether a line, by its layout, could be of one paragraph with those before it. */
function continues(run: string[], line: string): boolean {
  const before = run[run.length - 1];
  if (RECORD.test(line) || isLayout(line) || isLayout(before) || opensItem(before, line)) return false;
  const shift = indentation(line) - indentation(before);
  if (shift === 0) return true;
  // Only a paragraph's first line can be indented differently, and a colon introduces a block of its own.
  if (run.length > 1 || before.endsWith(":")) return false;
  if (LIST_ITEM.test(before)) return shift < 0 || shift <= before.trimStart().search(/\s\S/) + 2;
  return shift > 0 ? !endsSentence(before) : !/^\s*\p{Ll}/u.test(before);
}

function isLayout(line: string): boolean {
  return CODE.test(line) || LAYOUT.test(line.replace(/^\s*(?:[-*+•o]|\w{1,3}[.)])\s/, ""));
}

/** A wrapped line can begin with "(a)" by chance. */
function opensItem(before: string, line: string): boolean {
  return (
    LIST_ITEM.test(line) &&
    (LIST_ITEM.test(before) || !/^\s*\(/.test(line) || endsSentence(before) || before.length < NARROWEST)
  );
}

/** Commands and bare lists lack most of the signs of prose: a capital, punctuation and plain words. */
function isProse(run: string[]): boolean {
  if (run.length < 2 || isVerse(run)) return false;
  const text = run.map((line) => line.trim()).join(" ");
  const opens = LIST_ITEM.test(text) || /^\p{P}*[\p{Lu}\p{Lo}]/u.test(text);
  const closes = endsSentence(text) && !/\s\.+$/.test(text.slice(-4));
  if (!closes && !isFlowing(run)) return false;
  const isPunctuated = SENTENCE_BREAK.test(text);
  const tokens = text.match(TOKEN) ?? [];
  const share = tokens.filter((token) => WORD.test(token)).length / tokens.length;
  const signs = [opens, closes, isPunctuated, share >= WORD_SHARE].filter(Boolean).length;
  return signs >= 3 || (share >= WORD_SHARE && (opens || (signs === 2 && indentation(run[0]) === 0)));
}

/** Whether lines that end in mid-sentence are still a paragraph, and not an address or a lead and its commands. */
function isFlowing(run: string[]): boolean {
  if (run.slice(1).some((line) => COMMAND.test(line))) return false;
  if (LIST_ITEM.test(run[0])) return true;
  return (
    indentation(run[1]) <= indentation(run[0]) &&
    run.slice(0, -1).every((line) => displayWidth(line) > NARROWEST)
  );
}

/** Verse, or a list with no marks, has a capital on every line. So may prose, but there a long line breaks a sentence. */
function isVerse(run: string[]): boolean {
  const breaksSentence = (line: string): boolean => line.trim().length > LONGEST_VERSE && !endsSentence(line);
  const mayBeProse = endsSentence(run[run.length - 1]) && (run.length === 2 || run.some(breaksSentence));
  return !mayBeProse && run.every((line) => /^\s*\p{Lu}/u.test(line));
}

function joinWrapped(lines: string[], width: number): string {
  const wrapped = lines.map((line, index) => index > 0 && isWrap(lines[index - 1], line, width));
  return lines
    .map((line, index) => {
      if (wrapped[index]) return separatorBetween(lines[index - 1], line.trimStart()) + line.trimStart();
      // Indented prose would be code to a Markdown reader, but an item's indentation gives its level.
      const isDedented = wrapped[index + 1] && !LIST_ITEM.test(line);
      return (index > 0 ? "\n" : "") + (isDedented ? line.trimStart() : line);
    })
    .join("");
}

/** A break is a wrap if the next word had no room, or if a long line stops in mid-sentence. */
function isWrap(before: string, line: string, width: number): boolean {
  const [word] = line.trimStart().split(" ", 1);
  const length = displayWidth(before);
  if (before.endsWith(":") && !/^\p{Lu}/u.test(word) && !endsSentence(line)) return false;
  if (length >= NARROWEST && !endsSentence(before) && /^\p{Ll}/u.test(word)) return true;
  return width <= WIDEST && length >= NARROWEST / 2 && length + 1 + Math.min(word.length, 30) > width * 0.9;
}

function separatorBetween(before: string, line: string): string {
  return /\p{L}-$/u.test(before.slice(-2)) && !/^(and|or) /.test(line) ? "" : spaceBetween(before, line);
}

export function indentation(line: string): number {
  return line.slice(0, line.search(/\S/)).replaceAll("\t", " ".repeat(8)).length;
}

function displayWidth(line: string): number {
  return line.length + (line.match(/[\u3000-\u9fff\uff00-\uff60]/g)?.length ?? 0);
}
