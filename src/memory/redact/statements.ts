/** Finds secrets that a sentence states: "my password is …", "use … as the token". */
import type { Span } from "../../core/memory.ts";
import type { Label } from "./labels.ts";
import { matchAt } from "./match.ts";
import { readValue, type Value, wholeSpan } from "./reading.ts";
import { isSecret } from "./values.ts";

const IS =
  "is|was|are|to|be|it['’]s|ist|lautet|war|es|era|est|c['’]est|é|è|är|er|jest|on|je|adalah|là|это|теперь|है|هي|[-–—=]|->";
const STILL = "now|still|just|currently|actually|simply|always|jetzt|ahora|maintenant|agora|nu";
/** Up to eight words of the same sentence, and then a verb or a colon. */
const LINK = new RegExp(
  String.raw`["'\x60*]{0,2}(?<between>(?:,? [^\s:=]{0,40}[^\s:=.!?;]){0,8}?)(?:,? (?<verb>${IS})(?: (?:${STILL}))?:? |\??: |['’]s |\? [Ii]t['’]s |(?<= от \S{1,30}) )`,
  "y",
);
const UNSPACED_LINK = /[^\s!-~。，]{0,6}?(?:是|为|為|成|は|を|[은는]|[:：]) ?[:：]?|(?=[!-~])(?<![!-~])/y;
const MOST_LINKS = 3;
/** After one of these words, what follows is no longer the secret itself. */
const OTHER_SUBJECT =
  /\b(?:ids?|hash|name|file|path|policy|length|field|reset|link|page|manager|version|commit|ticket|issue|fingerprint|error|expir\w+|prefix|format|sent|stored|saved|moved|added|according|due|thanks|refer|belongs?|assigned|user(?:name)?|if|when|because|but|and|than)\b/i;
const NAMED_AFTER =
  /(?<value>[^\s"'`]{4,80})["'`]? (?:is|as|for) (?:the|my|our|your|his|her|their|its)(?: [\w-]{1,20}){0,2} $/d;
const SENTENCE_END = /["'`]?(?:[.!]?(?:$|[\r\n])|[.,] )/y;
const WORDS = /[a-z]{2,12}(?: [a-z]{2,12}){3,7}(?=[.!]?(?:$|[\r\n]))/y;

export function findStated(text: string, label: Label, before: string): Span[] {
  const unspaced = matchAt(UNSPACED_LINK, text, label.end);
  const attached = unspaced ? readValue(text, label.end + unspaced[0].length) : undefined;
  if (attached && isSecret(label.kind, attached.text, "prose")) return [wholeSpan(text, attached)];
  for (let position = label.end, count = 0; count < MOST_LINKS; count++) {
    const link = matchAt(LINK, text, position);
    const { between = "", verb = "" } = link?.groups ?? {};
    if (!link || OTHER_SUBJECT.test(between)) break;
    position += link[0].length;
    const value = readValue(text, position);
    if (value && statesSecret(text, label, value, { between, verb, before })) return [wholeSpan(text, value)];
    const words = label.kind === "password" && verb === "is" && matchAt(WORDS, text, position)?.[0];
    if (words && isSecret(label.kind, words, "prose"))
      return [{ start: position, end: position + words.length }];
    // The next link starts with the space that this one ended in.
    position--;
  }
  return findNamedAfter(label, before);
}

function statesSecret(
  text: string,
  { kind }: Label,
  value: Value,
  { between, verb, before }: Record<"between" | "verb" | "before", string>,
): boolean {
  const endsSentence = matchAt(SENTENCE_END, text, value.end) !== null;
  if (/^\d+$/.test(value.text)) {
    const isYearOrAmount =
      !endsSentence &&
      /^ (?:char|digit|bit|byte|sec|min|hour|day|time|token|[a-z]+s\b)/.test(
        text.slice(value.end, value.end + 16),
      );
    const isAboutIt =
      between === "" || /^ (?:for|to|on|of|de|del|du|da|do|für|от|code|number)\b|^ от /.test(between);
    return !isYearOrAmount && isAboutIt && isSecret(kind, value.text, "prose");
  }
  // A ticket's number, such as OPS-1234, is as likely to follow a remark about a password as a password is.
  if (/^[A-Z]{2,6}-\d{1,5}$|^#\d+$/.test(value.text)) return false;
  if (isSecret(kind, value.text, "prose")) return true;
  if (
    kind !== "password" ||
    (verb === "to" && !/\b(?:set|changed?|reset|updated?)\b/i.test(before + between))
  )
    return false;
  // Without digits or symbols, only quotes or joined words set a password apart from what is said about it.
  const isJoined =
    /^(?:[A-Z]?[a-z]{2,}(?:[A-Z][a-z]{2,})+|[a-z]{3,}(?:[-_.][a-z]{3,}){2,}|[a-z]{14,})$/i.test(value.text) &&
    /.[A-Z_.-]|.{14}/.test(value.text);
  return (
    verb !== "" && (value.isQuoted || (isJoined && endsSentence)) && isSecret(kind, value.text, "setting")
  );
}

function findNamedAfter({ kind, start }: Label, before: string): Span[] {
  const [from, to] = / (?:is|as|for) /.test(before)
    ? (NAMED_AFTER.exec(before)?.indices?.groups?.value ?? [])
    : [];
  if (from === undefined || to === undefined || !isSecret(kind, before.slice(from, to), "prose")) return [];
  const offset = start - before.length;
  return [{ start: offset + from, end: offset + to }];
}
