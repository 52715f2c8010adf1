/** Finds the credentials that addresses, HTTP messages and Kubernetes Secrets carry. */
import { kindOfKey } from "./labels.ts";
import { matchesOf, type SecretMatch, spanOfGroup } from "./match.ts";
import { isSecret, isStandIn, JUDGED_LENGTH, looksRandom } from "./values.ts";

interface Carrier {
  rule: string;
  /** A text without this is spared compiling the pattern. */
  cue: RegExp;
  pattern: RegExp;
  accepts(value: string): boolean;
}

const isLiteral = (value: string): boolean =>
  !isStandIn(value) && !/^(?:pass(?:word|wd)?|pwd?|secret|token|[a-z_]+_password)$/i.test(value);
const isOpaque = (value: string): boolean => isSecret("opaque", value, "literal");

export const MAY_CARRY_SECRET = /[@=:/]|bearer|basic|authorization/i;

/** What follows the colon in an address with no user: a port or a placeholder for one, or the path of a drive. */
const PORT = String.raw`(?:\d{1,5}|\$?\{[^{}\s]{0,40}\}|\$\w{1,40}|port|PORT)(?:[/,;?)]|#/)|(?<=/\w:)[/\\]`;
const SURE_HOST = String.raw`(?:(?:[\w-]{1,63}\.){1,8}(?:[a-z]{2,24}|\d{1,3})|localhost|[\w-]{1,63}(?=:\d))(?::\d{1,5})?[/,)]`;
const NO_LATER_HOST = String.raw`[^\s"<>@]{0,512}(?:$|[\s"<>]|\?\w{1,40}=|://)|[^\s"<>@]{513}`;
/**
 * People paste passwords with `@`, `/`, `?` and `#` unescaped. So a password runs to the first `@` that a host surely
 * follows, or else to the last one before the query.
 */
const URL_PASSWORD = new RegExp(
  String.raw`://[^\s:/?#[\]"'<>]{0,256}:(?!${PORT})(?<secret>(?:(?!://)[^\s"<>]){1,256}?)@(?=[\w[$%{<])(?=${SURE_HOST}|${NO_LATER_HOST})`,
  "dg",
);

const CARRIERS: Carrier[] = [
  {
    rule: "url-password",
    cue: /@/,
    pattern: URL_PASSWORD,
    // With its slashes and at signs, a password could pass for a path or an email address.
    accepts: (value) => isLiteral(value.replace(/(?<=.)[/@]/g, "-")),
  },
  {
    rule: "url-password",
    cue: /@/,
    pattern: /:\/\/(?<secret>[\w-]{16,256})(?::(?:x-oauth-basic)?)?@(?=\w)/dg,
    accepts: isOpaque,
  },
  {
    rule: "url-password",
    cue: /@(?:tcp|unix)\(/,
    pattern: /\w:(?<secret>[^\s:"']{1,128})@(?:tcp|unix)\(/dg,
    accepts: isLiteral,
  },
  {
    rule: "url-password",
    cue: /sqlplus|oracle|[ei][xm]pdp/,
    pattern: /(?:(?:sqlplus|expdp|impdp) (?:-\w )?|oracle:thin:)\w{1,40}\/(?<secret>[^\s@]{1,128})@/dg,
    accepts: isLiteral,
  },
  // A line of .pgpass.
  {
    rule: "secret",
    cue: /:[56]\d{3}:/,
    pattern: /(?<!\S)[\w.*-]{1,100}:[56]\d{3}:[a-z_*][\w*-]{0,63}:[a-z_][\w.-]{0,63}:(?<secret>\S{4,128})/dg,
    accepts: isLiteral,
  },
  {
    rule: "authorization",
    cue: /bearer|basic/i,
    pattern: /\b(?:bearer|basic) {1,4}(?<secret>[\w.~+/|%:-]{11,8192}[\w+/-]=*)/dgi,
    accepts: (value) => looksRandom(value) && !isStandIn(value),
  },
  {
    rule: "authorization",
    cue: /authorization/i,
    pattern:
      /authorization\\?["']?\]? ?(?:[:=,]|=>)? ?\\?["']?(?:basic|bearer|token|bot|api-?key|key|ssws|negotiate|ntlm|oauth|splunk) {1,4}(?<secret>[\w.~+/|:-]{7,8192}[\w+/-]=*)/dgi,
    accepts: (value) =>
      isSecret("key", value, "setting") && !/^[a-z]+$/i.test(value.length < 16 ? value : ""),
  },
  {
    rule: "signed-url",
    cue: /[?&][\w-]{1,24}=/,
    pattern:
      /[?&;](?:[\w-]{0,20}signature|sig|hmac|code|ticket|sid|session(?:_?id)?|otp|s(?==[\da-f]{32}))=(?<secret>[\w%+/.~=-]{12,4096})/dgi,
    accepts: (value) => looksRandom(value) && !isStandIn(value),
  },
  {
    rule: "signed-url",
    cue: /Signature=/,
    pattern: /[ ,]Signature="?(?<secret>[\w%+/=-]{20,4096})/dg,
    accepts: isOpaque,
  },
  {
    rule: "signed-url",
    cue: /reset|magic|verify|invite/,
    pattern: /\/(?:[\w-]{0,12}(?:reset|magic)[\w-]{0,12}|verify|invite)\/(?<secret>[\w-]{20,512})/dg,
    accepts: isOpaque,
  },
];

const COOKIES =
  /(?:cookies?\\?["']?\]? ?[:=] ?|(?:--cookie| -b) )\\?["']?(?<pairs>[\w.%-]{1,80}=[^\r\n']{1,8192})/dgi;
const COOKIE = /(?<=^|; ?)(?<name>[\w.%-]{1,80})="?(?<secret>[^\s;"\\]+)/dg;
/** The attributes of a cookie, and the cookies of analytics and consent. */
const HARMLESS_COOKIE = /^(?:path|domain|expires|max-age|samesite|_g[aic].*|_fbp|_hj.*|__utm.|.*consent.*)$/i;
const SESSION_COOKIE = /sess|sid$|auth|token|login|remember/i;

const SECRET_DATA = /^(?:data|stringData):[ \t]*\r?\n(?<entries>(?:[ \t]{1,8}[^\n]{1,8192}\n?){1,200})/dgm;
const SECRET_ENTRY = /^[ \t]+(?<name>[\w.-]+): ["']?(?<secret>[A-Za-z\d+/]{8,}={0,2})["']?\r?$/dgm;

export function* findCarried(text: string): Generator<SecretMatch[]> {
  for (const { rule, cue, pattern, accepts } of CARRIERS) {
    if (!cue.test(text)) continue;
    for (const match of matchesOf(pattern, text)) {
      const span = spanOfGroup(match, "secret");
      yield accepts(text.slice(span.start, span.end).slice(0, JUDGED_LENGTH)) ? [{ rule, ...span }] : [];
    }
  }
  if (/cookie| -b /i.test(text)) yield findEntries(text, "cookie", COOKIES, COOKIE, isSecretCookie);
  if (/kind: Secret\b/.test(text)) yield findEntries(text, "secret", SECRET_DATA, SECRET_ENTRY, isSecretData);
}

/** Finds each list with `outer`, whose only group holds its entries, and judges each entry by name and value. */
function findEntries(
  text: string,
  rule: string,
  outer: RegExp,
  inner: RegExp,
  accepts: (name: string, value: string) => boolean,
): SecretMatch[] {
  return [...text.matchAll(outer)].flatMap((list) => {
    const offset = spanOfGroup(list, "pairs", "entries").start;
    return [...list[1].matchAll(inner)]
      .filter(({ groups = {} }) => accepts(groups.name, groups.secret.slice(0, JUDGED_LENGTH)))
      .map((entry) => spanOfGroup(entry, "secret"))
      .map(({ start, end }) => ({ rule, start: offset + start, end: offset + end }));
  });
}

function isSecretCookie(name: string, value: string): boolean {
  if (HARMLESS_COOKIE.test(name) || isStandIn(value)) return false;
  return SESSION_COOKIE.test(name)
    ? value.length >= 8 && (/\d/.test(value) || looksRandom(value))
    : isOpaque(value);
}

function isSecretData(name: string, value: string): boolean {
  return (
    !/user|host|port|name$|\.crt$/i.test(name) &&
    (kindOfKey(name) !== undefined || looksRandom(value)) &&
    !isStandIn(value)
  );
}
