/** Judges names, such as `DB_PASSWORD` and "api key", by the kind of secret that they announce. */
import type { Span } from "../../core/memory.ts";
import { matchesOf, wordSet } from "./match.ts";

/**
 * - `password`: anything that a person may choose, even a plain word or several.
 * - `key`: a credential that a program reads, which has no spaces.
 * - `vague`: a name that is also an everyday word, so its value must look chosen or random.
 * - `opaque`: a name that mostly means something else, so its value must look random.
 * - `pin`: a few digits.
 * - `recovery`: a list of words or codes that restores an account.
 */
export type Kind = "password" | "key" | "vague" | "opaque" | "pin" | "recovery";

export interface Label extends Span {
  name: string;
  kind: Kind;
}

const PASSWORD =
  "pass(?:word|wd|phrase|code|wort|ord)|kennwort|contrase[nñ]a|senha|wachtwoord|l[oö]senord|has[lł]o|парол[ья]|" +
  "parola|[sş]ifre(?:si|m)?|salasana|jelsz[oó]|heslo|adgangskode|mot.?de.?passe|palavra.passe|kata.sandi|m[aậ]t.kh[aẩ]u";
/** These are in scripts that put no spaces around words, or that attach particles to them. */
const UNSPACED_PASSWORD =
  "密[码碼]|口令|パスワード|暗証番号|비밀번호|비번|암호|पासवर्ड|كلمة (?:المرور|السر)|סיסמה|รหัสผ่าน";
const UNSPACED_KEY = "密[钥鑰]|秘钥|令牌|キー|トークン|토큰|키";
const FOREIGN_KEY = "clave|chave|chiave|clé|schlüssel|sleutel|ключ|токен|jeton";
const CARD_CODE = "cv[vcn]2?|csc|cryptogramme|prüf(?:nummer|ziffer)|安全码|セキュリティコード";

const LETTER = String.raw`\w\u00c0-\u024f\u0400-\u04ff`;
const ENGLISH = String.raw`pass|pw|psk|mdp|key|secret|token|cred|auth|salt|pepper|cookie|sess|jwt|pat\b|pin|otp|code|phrase|seed|mnemonic`;
/** A quick test that spares most prose the larger pattern. Each foreign label in plain letters has a part here. */
export const MAY_HOLD_LABEL = new RegExp(
  String.raw`${ENGLISH}|[^\0-\x7f]|kennw|ontras|senha|woord|enord|haslo|parola|sifre|sana|jelsz|heslo|kode|sandi|khau|clave|chave|chiave|sleutel|jeton|cv[vcn]|csc|gramme`,
  "i",
);
/** The telling part of a name and all that follows it. */
const NAME_END = new RegExp(
  String.raw`${UNSPACED_PASSWORD}|${UNSPACED_KEY}|(?:${PASSWORD}|${FOREIGN_KEY}|${CARD_CODE}|${ENGLISH}|пин)(?:[${LETTER}]|[.-](?=\w)){0,48}`,
  "gi",
);
const NAME_CHARACTER = new RegExp(`[${LETTER}.-]`);
const LONGEST_PREFIX = 64;

const ENDS_IN_PASSWORD = new RegExp(`(?:${PASSWORD}|${UNSPACED_PASSWORD})$`);
const SHORT_PASSWORD =
  /^(?:(?:db|root|admin|user|bind|smtp|ssh|store|key|require)(?:pass|pwd?)|pwd?|psk|mdp|masterauth)$/;
const JOINED_KEY = /(?:api|access|secret|private|auth|app|license|master|client)(?:key|token|secret)$/;
const OTHER_KEY = new RegExp(`(?:${UNSPACED_KEY}|${FOREIGN_KEY})$`);
const IS_CARD_CODE = new RegExp(`^(?:${CARD_CODE})$`);

/** Words after a name that leave its meaning as it is. */
const QUALIFIERS =
  wordSet(`prod production dev development test staging stage live local old new current previous value
  val b64 base64 base hex plain plaintext raw str string bytes data confirm confirmation primary secondary v number`);
/** A name that ends in one of these tells about a secret, and does not hold it. */
const ATTRIBUTES =
  wordSet(`file path dir name names id ids url uri endpoint length len size hash digest sha checksum type ttl
  expiry expires expiration lifetime timeout count limit policy regex pattern field label hint header prefix ref arn version
  algorithm alg method provider format at date fingerprint thumbprint error message env var address domain commit`);
/** A name that starts with one of these is a switch or a bound. */
const SWITCHES = wordSet(
  "has is use show hide require requires enable allow min max num forgot needs ask prompt no skip",
);

const ACCOUNTS =
  wordSet(`db database sql mysql pg postgres mongo redis rabbitmq rabbit mq amqp mqtt smtp imap mail email ftp sftp
  ssh vpn wifi wlan wpa ldap bind proxy admin root user login auth basic account sudo become keystore store key cert`);
const OTHER_PASSES =
  wordSet(`boarding test tests first second third last final single multi one two day week season annual bus rail
  train ski lift park gym guest visitor hall press backstage battle game render shadow forward backward compiler low high band
  mountain must should will to not all checks transit travel event museum parking fastcgi uwsgi can you we i just
  also please`);
const SECRET_KEYS =
  wordSet(`api access secret private priv account auth encryption encrypt signing master license licence client
  app application subscription service shared preshared admin hmac jwt aes crypto cipher webhook consumer recovery product
  activation unseal stream deploy wifi wpa network`);
const OTHER_KEYS =
  wordSet(`public pub publishable site host foreign sort partition shard range cache idempotency idempotent object
  s3 row routing dedup dedupe translation i18n message lookup unique composite issue project index map lock redis file item
  record entity gpg pgp ssh kms recv`);
const SECRET_TOKENS = wordSet(
  "access refresh auth api bearer session bot oauth secret security private personal admin",
);
const OTHER_TOKENS =
  wordSet(`next page continuation pagination cursor sync resume eos bos pad unk sep cls mask stop start end cancel
  cancellation design color idempotency unexpected public lock fencing`);
/** The code of a door or a locker is left alone: it opens no account, and people ask for it to be remembered. */
const SECRET_CODES = wordSet("security verification pin otp totp mfa 2fa auth authenticator card");
const OTHER_PINS = wordSet(
  "gpio led output input digital analog button sensor relay pwm data clock cs reset version map postal",
);

/** The names in a text that announce a secret, in order. */
export function* findLabels(text: string): Generator<Label> {
  for (const { 0: tail, index } of matchesOf(NAME_END, text)) {
    let start = index;
    if (NAME_CHARACTER.test(tail[0])) {
      while (start > 0 && index - start < LONGEST_PREFIX && NAME_CHARACTER.test(text[start - 1])) start--;
    }
    // The letter of an escaped line break is no part of the name.
    if (text[start - 1] === "\\" && start < index) start++;
    const end = index + tail.length;
    const name = text.slice(start, end);
    const wordBefore = /([a-z\d]+) $/i.exec(text.slice(Math.max(0, start - 16), start))?.[1];
    const kind = kindOfName(name, wordBefore?.toLowerCase());
    if (kind) yield { name, kind, start, end };
  }
}

/** What a key of an object announces. */
export function kindOfKey(key: string): Kind | undefined {
  return MAY_HOLD_LABEL.test(key) ? kindOfName(key.slice(-2 * LONGEST_PREFIX)) : undefined;
}

/** The words of a name in any casing style, in lower case and without numbers. */
export function wordsOf(name: string): string[] {
  return name
    .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z])/g, "$1$3 $2$4")
    .toLowerCase()
    .split(/[\s_.:/[\]-]+/)
    .map((word) => word.replace(/(?<=^|[a-z]{2}|v)\d{1,4}$/, ""))
    .filter((word) => word !== "");
}

/** `wordBefore` qualifies a name of one word, as in "api key" and "boarding pass". */
function kindOfName(name: string, wordBefore = ""): Kind | undefined {
  if (name === "PWD" || name === "OLDPWD") return "vague";
  const words = wordsOf(name);
  while (words.length > 1 && QUALIFIERS.has(words[words.length - 1])) words.pop();
  const last = words.at(-1) ?? "";
  if (words.length > 1 && SWITCHES.has(words[0])) return undefined;
  if (ENDS_IN_PASSWORD.test(words.slice(-3).join(" "))) return "password";
  const kind = kindOfWord(last, words.at(-2) ?? wordBefore);
  if (kind || ATTRIBUTES.has(last)) return kind;
  // The telling word may come first, as in API_KEY_OPENAI.
  const earlier = words.slice(0, -1).map((word, place) => kindOfWord(word, words[place - 1] ?? ""));
  return earlier.includes("password")
    ? "vague"
    : earlier.includes("key") || words[0] === "token"
      ? "opaque"
      : undefined;
}

function kindOfWord(word: string, before: string): Kind | undefined {
  switch (word) {
    case "pass":
      return OTHER_PASSES.has(before) ? undefined : ACCOUNTS.has(before) ? "password" : "vague";
    case "key":
    case "keys":
      return OTHER_KEYS.has(before) ? undefined : SECRET_KEYS.has(before) ? "key" : "opaque";
    case "tokens":
      return SECRET_TOKENS.has(before) ? "key" : undefined;
    case "token":
      return OTHER_TOKENS.has(before) ? undefined : SECRET_TOKENS.has(before) ? "key" : "vague";
    case "secret":
      return SECRET_KEYS.has(before) || SECRET_TOKENS.has(before) ? "key" : "vague";
    case "code":
    case "codes":
      if (before === "recovery" || before === "backup") return "recovery";
      return SECRET_CODES.has(before) ? "pin" : undefined;
    case "pin":
    case "пин":
    case "otp":
      return OTHER_PINS.has(before) ? undefined : "pin";
    case "phrase":
    case "seed":
      if (/^(?:seed|recovery|secret|backup|wallet|mnemonic)$/.test(before)) return "recovery";
      return before === "pass" ? "password" : /otp|fa$/.test(before) ? "key" : undefined;
    case "mnemonic":
      return "recovery";
  }
  if (ENDS_IN_PASSWORD.test(word) || SHORT_PASSWORD.test(word)) return "password";
  if (JOINED_KEY.test(word)) return "key";
  if (IS_CARD_CODE.test(word)) return "pin";
  if (/^(?:secrets|passwords|credentials?|creds|clave)$/.test(word)) return "vague";
  return OTHER_KEY.test(word) ||
    /^(?:auth|authorization|salt|pepper|cookie|jwt|pat|\w+sess(?:ion)?id)$|token$|secret$/.test(word)
    ? "opaque"
    : undefined;
}
