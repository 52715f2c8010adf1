import type { SecretMatch } from "./redact-formats.ts";

const PASSWORD = "pass(?:word|wd|phrase)|pwd|_pass";
const KEY = "(?:api|access|secret|private|account|auth|encryption|signing|master)[_ -]?key|[_-]secret";
/** These labels are also everyday words, so only a long value after them counts as a secret. */
const VAGUE = "secret|token|credentials?";

/** Every pattern that `findByLabel` runs holds one of these. A text with none is spared compiling them. */
const ANY_LABEL = new RegExp(`pass|pwd|key|${VAGUE}|bearer|authorization|://`, "i");
const PLAIN_LABEL = new RegExp(`(?:${PASSWORD}|${KEY})$`, "i");
const VAGUE_LABEL = new RegExp(`(?:${VAGUE})$`, "i");

const QUOTED = String.raw`\\?(?<quote>["'\x60])(?![\s),;])(?<quoted>(?:(?!\\?\k<quote>).){1,4096})\\?\k<quote>`;
/** Up to a space, Chinese or Japanese text or the next `&name=`, less the punctuation that closes a sentence. */
const BARE = String.raw`(?<bare>(?![=>:])(?:(?![&;,]\w{1,40}=)[^\s"'\x60\\\u3000-\u9fff\uff00-\uffef]){1,4096})(?<![.,;:)}])`;
const ASSIGNMENT = new RegExp(
  String.raw`(?:${PASSWORD}|${KEY}|${VAGUE})(?:\\?["']\]?)?(?<sign>[ \t]{0,20}(?::=|=>|[:=])[ \t]{0,20})(?:${QUOTED}|${BARE})`,
  "dgi",
);

/** "My password is hunter22", "the password for the NAS was 'hunter22'". */
const STATEMENT = new RegExp(
  String.raw`\bpass(?:word|phrase|code)(?: (?:for|to|on|of)(?: [\w.@-]{1,40}){1,4}?)? (?:is|was)(?: now| still)?:? (?:${QUOTED}|${BARE})`,
  "dgi",
);
/** Words with digits that describe a password, such as "12-character", "base64-encoded" and "SHA256". */
const TECHNICAL =
  /^\d[\d,.+-]*(?:char|digit|letter|word|bit|byte|min|hour|day|month|year|[x%])|-[a-z]+ed$|^(?:base|sha|md|aes|argon|pbkdf|utf|rot|wpa)-?\d{1,3}(?:id|i|d)?(?:$|\W)|^2fa/i;

const URL_AND_HEADER_RULES: [rule: string, pattern: RegExp][] = [
  ["url-password", /:\/\/[^\s:/?#[\]"'<>]{0,256}:(?!\d+[,;?#)])(?<secret>[^\s/"<>]{1,256})@(?=[\w[])/dg],
  ["authorization", /\bbearer +(?=[\w.~+/-]{0,64}\d)(?<secret>[\w.~+/-]{15,}[\w+/-]=*)/dgi],
  [
    "authorization",
    /\bauthorization\\?["']?: ?\\?["']?(?:basic|bearer|token) +(?<secret>[\w.~+/-]{8,}=*)/dgi,
  ],
];

/** What stands in for a secret: a variable, a template, a mask, a path, or our own marker. */
const PLACEHOLDER =
  /^(?:\$[A-Z_]+$|\$[{(]|[{<[]|%\(?\w+[%)]|%s$|[*x.•]+$|[~.]*\/[\w./-]*$|(?:null|none|true|false|undefined)$)|\[REDACTED|\$\{/i;
/** Words about a secret, as in "your-api-key" and "hashedPassword". A digit or a symbol makes it a real one. */
const DESCRIPTION = /^(?=[a-z_ .!-]+$).*(?:password|secret|token|key|your|example|placeholder)/i;
/** A call, an index or a member: `read(`, `env[`, `config.value`. */
const EXPRESSION = /^[a-z_$][\w$.]*[([]|^[a-z_$][\w$]{0,30}(?:\??\.[a-z_$][\w$]{0,30})+!?$/i;

/** Finds credentials of any format by what precedes them: a name, a header, or the user in a URL. */
export function findByLabel(text: string): SecretMatch[] {
  if (!ANY_LABEL.test(text)) return [];
  const carried = URL_AND_HEADER_RULES.flatMap(([rule, pattern]) =>
    [...text.matchAll(pattern)]
      .filter(({ groups }) => !isPlaceholder(groups?.secret ?? ""))
      .map((match) => toSecretMatch(rule, match)),
  );
  const assigned = [...text.matchAll(ASSIGNMENT)]
    .filter(assignsSecret)
    .map((match) => toSecretMatch("secret", match));
  const stated = [...text.matchAll(STATEMENT)]
    .filter(statesSecret)
    .map((match) => toSecretMatch("secret", match));
  return [...carried, ...assigned, ...stated];
}

/** Whether a literal value, under this name, is a credential. */
export function isLabelledSecret(label: string, value: string): boolean {
  const shortest = PLAIN_LABEL.test(label) ? 4 : VAGUE_LABEL.test(label) && !/\s/.test(value) ? 16 : Infinity;
  return value.length >= shortest && !isPlaceholder(value);
}

/** `name=value` is usually a setting. A colon or spaces may mean prose or code, so the test is stricter. */
function assignsSecret({ 0: whole, groups = {} }: RegExpExecArray): boolean {
  const { sign, quoted, bare } = groups;
  const label = whole.slice(0, whole.search(/[\\"']|[ \t]*[:=]/));
  if (!isLabelledSecret(label, quoted ?? bare)) return false;
  if (quoted) return sign.includes("=") || !/\s/.test(quoted);
  return !EXPRESSION.test(bare) && (sign === "=" || (bare.length >= 6 && /\d/.test(bare)));
}

/** In prose, the word after "is" usually describes the password, so only a word with a digit counts. */
function statesSecret({ groups = {} }: RegExpExecArray): boolean {
  const value = groups.quoted ?? groups.bare;
  const looksChosen = value.length >= 6 && /\d/.test(value) && !/\s/.test(value);
  return looksChosen && !TECHNICAL.test(value) && !EXPRESSION.test(value) && !isPlaceholder(value);
}

function isPlaceholder(value: string): boolean {
  return PLACEHOLDER.test(value) || DESCRIPTION.test(value);
}

function toSecretMatch(rule: string, match: RegExpExecArray): SecretMatch {
  const { secret, quoted, bare } = match.indices?.groups ?? {};
  const [start, end] = secret ?? quoted ?? bare;
  return { rule, start, end };
}
