/** Finds secrets of any format by the name that they are given, in settings, code, markup and sentences. */
import type { Span } from "../../core/memory.ts";
import { createColumnFinder } from "./columns.ts";
import { findLabels, type Label } from "./labels.ts";
import { lineBefore, matchAt, type SecretMatch, spanOfGroup } from "./match.ts";
import { narrowSyntax, readArgument, readValue, type Value, wholeSpan } from "./reading.ts";
import { findStated } from "./statements.ts";
import { isReference, isSecret, type Syntax } from "./values.ts";

const CLOSE = String.raw`(?:\\?["'\x60]\]?|\*{1,2}|\[\d{0,3}\]|</\w{1,6}>)?`;
const GAP = "[ \\t]{0,40}";
const TYPE = String.raw`(?:\??: ?[&\w][\w.<>[\]|&'? ]{0,30}?| (?:As )?[Ss]tring)(?= ?= ?\S?["'])`;
const ASSIGNMENT = new RegExp(
  String.raw`${CLOSE}(?:${TYPE})?(?: \([\w ,.-]{1,30}\))?${GAP}(?<sign>:=|=>|<-|->|→|\?=|[!=]==?|:-|[:=：＝]|\|\|(?= ["'])|\?\?)(?:\*\*(?= )|</\w{1,6}>)?${GAP}`,
  "y",
);
/** A YAML block scalar, or a value on the line after its name. */
const NEXT_LINE = /(?<block>[|>][+-]?)?\r?\n(?:\r?\n)?(?:```\w{0,10}\n)?[ \t]{0,40}(?:- )?/y;
const LINE_END = /[ \t]{0,40}(?:$|[\r\n]|\\n|[ \t](?:#|\/\/)|["'`|](?:\s|$))/y;
const REST_OF_LINE = /[^\r\n]{1,200}/y;
/** A password with a space and no quotes, which ends its line or its part of a connection string. */
const WORD_AND_NUMBER = /(?:[A-Za-z]{3,30} ){1,3}\d{2,12}[!?]*(?=;|[ \t]{0,9}(?:$|[\r\n]))/y;
const NEXT_ITEM = /\\?["']?,[ \n]{0,20}/y;

/** The syntaxes in which a name is followed by a value that is data for certain. */
const BEFORE_LITERAL: [before: RegExp, after: RegExp][] = [
  // A Kubernetes variable, an XML attribute, or any other pair of `name` and `value`.
  [
    /(?:name|key|id)\\?["']?\s?[:=] {0,9}\\?["']?$/i,
    /\\?["']?,?(?: type="\w{1,12}")?(?:\s|\\n){0,60}\\?["']?(?:Parameter)?value\\?["']? {0,9}[:=] {0,9}/iy,
  ],
  // A Terraform variable.
  [/variable "$/, /" \{[^{}]{0,200}?default {0,20}= /y],
  // A call such as `define("DB_PASSWORD", "…")` or `setPassword("…")`.
  [/\( ?["']$/, /["'], ?(?:default=)?(?=["'])(?!["'][^"'\n]{0,80}["'],)/y],
  [
    /(?:)/,
    /\((?=["'][^"'\n]{1,200}["']\))(?<=(?:set|with|\.)\w{0,20}\()(?<!(?:get|has|read|ask|prompt|fetch|load)\w{0,20}\()/y,
  ],
  // A command that sets a variable or a secret.
  [
    /(?:\b(?:ENV|ARG|setenv|setx|set|set -g?x)|#define) {1,9}["']?$/,
    /["']?(?: --(?:body|value))? {1,40}(?!-)/y,
  ],
  [
    /(?:secret set|--name|--secret-id) ["']?(?:\S{0,60}\/)?$/,
    /["']? (?:--type \w{1,20} )?(?:--(?:body|value|secret-string)|-b) /y,
  ],
];
const ELEMENT =
  /(?:["']?(?: [\w:]{1,20}="[^"\n]{0,200}"){0,3}>|<\/(?:key|name)>\s{0,40}<(?:string|value)>)\s{0,40}(?:<value>|<!\[CDATA\[)?(?<value>[^<\n]{1,4096}?)(?:\]\]>)?\s{0,40}<\//dy;
const SPACES = /[ \t]{1,40}(?!-)/y;
const RECOVERY_WORDS =
  /[^\n:=]{0,30}?(?:[:=]| is| are)\s{0,9}["'`]?(?<value>(?:[a-z]{3,8},? ){11,23}[a-z]{3,8})\b/dy;
const RECOVERY_CODES =
  /[^\n:=]{0,30}?(?:[:=]| is| are)\s{0,9}(?<value>(?:(?=[\w-]{0,12}\d)[A-Za-z\d-]{4,40}\b(?:[,\s]{1,9}(?:- )?)?){1,32})(?<=\w)/dy;

type Finder = (text: string, label: Label, before: string) => Span[];

export function* findByLabel(text: string): Generator<SecretMatch[]> {
  const finders = [
    findRecovery,
    findLiteral,
    findInElement,
    findAssigned,
    createColumnFinder(),
    findAfterSpace,
    findStated,
  ];
  let covered = 0;
  for (const label of findLabels(text)) {
    if (label.start < covered) continue;
    const spans = findValues(text, label, finders);
    yield spans.map((span) => ({ rule: "secret", ...span }));
    if (spans.length > 0 && spans[0].start - label.end < 8) covered = spans[0].end;
  }
}

function findValues(text: string, found: Label, finders: Finder[]): Span[] {
  const before = lineBefore(text, found.start);
  // Our own marker and a test runner's verdict only look like labels.
  if (/\[REDACTED:$|^\s*--- $/.test(before)) return [];
  const isBesideUser =
    /^pass$/i.test(found.name) && /user|login/i.test(text.slice(Math.max(0, found.start - 60), found.start));
  const isArgument = found.name === "pass" && /-pass\w{0,4} $/.test(before);
  const label: Label = isBesideUser || isArgument ? { ...found, kind: "password" } : found;
  for (const find of finders) {
    const spans = find(text, label, before);
    if (spans.length > 0) return spans;
  }
  return [];
}

function findRecovery(text: string, { kind, end }: Label): Span[] {
  const match =
    kind === "recovery" && (matchAt(RECOVERY_WORDS, text, end) ?? matchAt(RECOVERY_CODES, text, end));
  if (!match) return [];
  const value = (match.groups?.value ?? "").replaceAll(",", "");
  return (/\d/.test(value) ? value.length >= 8 : isSecret(kind, value, "literal"))
    ? [spanOfGroup(match, "value")]
    : [];
}

function findLiteral(text: string, label: Label, before: string): Span[] {
  for (const [prefix, suffix] of BEFORE_LITERAL) {
    const match = matchAt(suffix, text, label.end);
    if (!match || !prefix.test(before)) continue;
    return judge(text, label, readValue(text, label.end + match[0].length), "literal");
  }
  return [];
}

function findInElement(text: string, { kind, end }: Label, before: string): Span[] {
  const match = /<(?:\w+:)?$|(?:name|key)=["']$|<(?:key|name)>$/.test(before) && matchAt(ELEMENT, text, end);
  return match && isSecret(kind, match.groups?.value ?? "", "literal") ? [spanOfGroup(match, "value")] : [];
}

function findAssigned(text: string, label: Label, before: string): Span[] {
  const assignment = matchAt(ASSIGNMENT, text, label.end);
  if (!assignment) return [];
  const position = label.end + assignment[0].length;
  const nextLine = matchAt(NEXT_LINE, text, position);
  if (nextLine) {
    const value = readValue(text, position + nextLine[0].length);
    if (!value || (!value.isQuoted && value.text.includes("=", 1) && !value.text.endsWith("="))) return [];
    const isAlone = assignment[0].includes(":") && matchAt(LINE_END, text, value.end);
    return isAlone || value.isQuoted
      ? judge(text, label, value, nextLine.groups?.block ? "literal" : "prose")
      : [];
  }
  const isForProgram = assignment[0] === "=" && isVariableOrOption(label.name);
  const value = isForProgram
    ? readArgument(text, position, before + text.slice(label.start, position))
    : readValue(text, position);
  if (!value || (label.kind === "pin" && isHardwarePin(label, value))) return [];
  // `NAME= other` leaves the variable empty, and a `:` in `a ? password : other` assigns nothing.
  if (/^= +$/.test(assignment[0]) && value.text.includes("=")) return [];
  if (/^["']? : $/.test(assignment[0]) && /\? ["']?$/.test(before)) return [];
  if (value.isQuoted)
    return isForProgram && /\s/.test(value.text)
      ? judge(text, label, value, "argument")
      : findInList(text, label, value);
  const phrase = matchAt(REST_OF_LINE, text, position)?.[0].trimEnd() ?? "";
  const syntax = syntaxOf(text, label, value, assignment[0], before);
  const withNumber = syntax !== "code" && matchAt(WORD_AND_NUMBER, text, position)?.[0];
  if (withNumber && isSecret(label.kind, withNumber, "setting"))
    return [{ start: position, end: position + withNumber.length }];
  const spans = judge(text, label, value, syntax);
  if (spans.length > 0 || !/^[a-z]+(?: [a-z]+){3,}$/.test(phrase)) return spans;
  return isSecret(label.kind, phrase, "setting") ? [{ start: position, end: position + phrase.length }] : [];
}

/** The first string, and those after it if it opens an array. */
function findInList(text: string, label: Label, first: Value): Span[] {
  const spans = judge(text, label, first, "literal");
  if (!/\[ ?\\?["']$/.test(text.slice(Math.max(0, first.start - 4), first.start))) return spans;
  for (let value: Value | undefined = first, count = 0; value?.isQuoted && count < 32; count++) {
    const separator = matchAt(NEXT_ITEM, text, value.end);
    value = separator ? readValue(text, value.end + separator[0].length) : undefined;
    if (value?.isQuoted) spans.push(...judge(text, label, value, "literal"));
  }
  return spans;
}

/** Whether a name is written as an environment variable or as a command's option. */
function isVariableOrOption(name: string): boolean {
  return /^[A-Z\d_]+$|^-/.test(name);
}

/** What the sign and the rest of the line say of a value that has no quotes. */
function syntaxOf(text: string, { name }: Label, value: Value, sign: string, before: string): Syntax {
  const after = text.slice(value.end, value.end + 2);
  const isArgument = /^[,)]/.test(after) && /(?:\(|, |^\s+)$/.test(before);
  if (/[!=]=/.test(sign)) return "code";
  if (sign === "=" || sign === ":-") {
    if (isArgument) return "code";
    return isVariableOrOption(name) && !/[([]/.test(value.text) && !isReference(value.text)
      ? "literal"
      : "setting";
  }
  if (
    /^(?:;|,[\r\n]|,$|\)| \})/.test(after) ||
    /\b(?:const|let|var|val|final) $/.test(before) ||
    /^(?:self|this)\./.test(name)
  )
    return "code";
  return matchAt(LINE_END, text, value.end) ? "setting" : "prose";
}

/** `--password X`, `PASSWORD 'X'` in SQL, and the directives of files such as .netrc and redis.conf. */
function findAfterSpace(text: string, label: Label, before: string): Span[] {
  const spaces = matchAt(SPACES, text, label.end);
  const value = spaces ? readValue(text, label.end + spaces[0].length) : undefined;
  if (!value || /^\w+[=>][\w{]/.test(value.text)) return [];
  const isOption = /^--?\w/.test(label.name) && /(?:^|\s)$/.test(before);
  const isDirective =
    /\blogin \S+ +$/.test(before) ||
    (before.trim() === "" && /^(?:requirepass|masterauth|\w+[_-]\w+)$/.test(label.name));
  if (value.isQuoted && (isOption || label.name === "PASSWORD")) return judge(text, label, value, "argument");
  if (value.isQuoted)
    return judge(
      text,
      label,
      value,
      /^[A-Z]+$|[_:-]/.test(label.name) || before.endsWith(":") ? "literal" : "prose",
    );
  if (isOption)
    return judge(
      text,
      label,
      value,
      /^(?:option|flag|argument|parameter|switch|instead)s?$|^[A-Z]+$/.test(value.text) ? "prose" : "setting",
    );
  if (isDirective && matchAt(LINE_END, text, value.end)) return judge(text, label, value, "setting");
  const isCount = /^\d+$/.test(value.text) && label.kind !== "pin" && value.text.length < 6;
  return isCount || isHardwarePin(label, value) ? [] : judge(text, label, value, "prose");
}

/** A PIN has at least four digits, but a card's code has three. */
function isHardwarePin({ name }: Label, { text }: Value): boolean {
  return /pin$/i.test(name) && text.length < 4;
}

function judge(text: string, { kind }: Label, value: Value | undefined, syntax: Syntax): Span[] {
  return value && isSecret(kind, value.text, narrowSyntax(text, value, syntax))
    ? [wholeSpan(text, value)]
    : [];
}
