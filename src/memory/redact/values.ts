/** Judges whether a value is a secret itself, or a reference, a type, a path, a placeholder, a number or prose. */
import { type Kind, wordsOf } from "./labels.ts";
import { wordSet } from "./match.ts";

/**
 * What the syntax around a value says of it.
 * - `argument`: it is handed to a program, as in `-p'…'` or `NAME="…"`, so it is no message or caption.
 * - `literal`: it is data for certain, as in quotes, an element or `NAME=value`.
 * - `setting`: it stands alone after its name, where it may also be a type, a variable or a remark.
 * - `code`: it is in an expression, where a word is a variable.
 * - `prose`: it is a word in a sentence.
 */
export type Syntax = "argument" | "literal" | "setting" | "code" | "prose";

/** A value is judged by its start, so that the time taken does not grow with its length. */
export const JUDGED_LENGTH = 200;

const TEMPLATE =
  /^(?:\$[A-Z_][A-Z_\d]*$|\$[a-zA-Z_:.]+\d?$|\$\d$|[$#%@]?\{.*\}$|\$[({]|\{[{%]|<[^>]*>$|<[%<?]|<[a-z-]+$|\[\w+$|\[.*\]$|\(.*\)$|%\(?\w+[%)]|%[sdvq]$|[:@*&!]{1,2}[A-Za-z_]+$|__\w+__$|@\w+[@.(])|\[REDACTED|[$#]\{|\{\{/;
const MASK =
  /^[\W_]+$|\*{3}|[•●…]|\.{3}|x{5}|X{5}|^[xX]+$|^(?:[\w-]{0,12}[_-])?(?:[xX]{3,4}|0{8}[0-]*)$|(?:[xX]{4}[ -]){2}/;
const FILE_TYPE =
  /\.(?:pem|key|pub|crt|cer|der|p8|p12|pfx|jks|gpg|asc|json|ya?ml|toml|ini|conf|env|txt|csv|pdf|png|jpe?g|html?|md|[jt]sx?|py|rb|go|sh|php|enc|pkpass)$/i;
const LOCATION =
  /^(?:[a-z][a-z\d+.-]{1,20}:\/\/|(?:arn|vault|env|file|ssm|secretsmanager|keyring|classpath|ref|sha\d+):|ENC[[(]|[A-Za-z]:\\|[~.]{1,2}\/)|^[\w.+-]+@[a-z\d-]+\.[a-z.]{2,}$/;
const PASSWORD_HASH = /^\$(?:2[abxy]?|argon2\w*|scrypt|pbkdf2[\w-]*|[156y])\$|^pbkdf2[_:]/;
/** The rules of a validator, as in `required|min:8`. */
const RULES = /^(?:required|nullable|sometimes|string|min:\d+)\|/;
/** Terms with digits that describe a secret, such as "12-character", "base64-encoded", "SHA256" and a date. */
const TECHNICAL =
  /^\d[\d,.+-]*(?:char|digit|letter|word|bit|byte|min|sec|hour|day|week|month|year|factor)|^\d[\d,.]*(?:[x%smhdk]|ms|st|nd|rd|th|[ap]m|[kmg]b)$|^\w+-[a-z]+ed$|^(?:base|sha|md|aes|argon|pbkdf|utf|rot|wpa|rsa|[hre]s|ed|x|oauth|ipv|u?int|fido|pkcs|bip|rfc|iso|tls|ec|k)[-#]?\d{1,5}(?:id|i|d|s|url\w*)?(?:$|[-/.(][\w/.-]*$)|^(?:2fa|1password|auth0|i18n)\b|^v?\d+(?:\.\d+)+|^\d{4}-\d\d-\d\d|^\d{1,2}[:/]\d\d/i;
/** A call, an index, a member or a generic type: `read(`, `env[`, `config.value`, `Option<`. */
const EXPRESSION =
  /^[&*!@$]?[a-z_$][\w$]*(?:(?:\??\.|::|->)[a-z_$][\w$]*)*(?:!?\((?![^()]*\d[^()]*$)|(?<=^[a-z][A-Za-z_.]{4,})\(|\?\.\(|(?:\?\.|!)?\[(?:["']|$|[\]"'\w]*\]|[A-Z])|<(?:[A-Z]|str|u8)|\{$)|^[&*!@$]?[a-z_$][a-z_$]*\d{0,2}(?:(?:\??\.|::|->)[a-z_$][\w$]{0,30})+!?$|^(?:\(|\/[\^[(]|\?[a-z]+$|\w+=[{$]|\[\]|&(?:str|'|\[|mut))/i;
const TYPE =
  /^(?:[A-Z][A-Za-z\d]*)?(?:Array|Str|String|Buffer|Bytes|Field|Type|Object|Like|Sequence|Text|Input|Provider|Ref|Spec|Key|Token|Password|Secret|Credentials?)[?!]?$|^[a-z]+\d{0,2}_t$/;

const PLACEHOLDER_WORDS =
  wordSet(`your yours yourpassword yourkey yourtoken here example placeholder changeme change replace
  replaceme insert enter paste todo tbd fixme dummy fake sample redacted removed hidden masked omitted xxx foo`);
/** Words of which the names of variables and secrets are made. */
const NAME_WORDS =
  wordSet(`password passwd passphrase pass pwd pw secret secrets token key apikey credential credentials creds
  env config cfg settings input value val var arg args param hash hashed plain plaintext raw form field vault auth pin id`);
/** The objects that a program usually reads a secret from. */
const RECEIVERS =
  wordSet(`self this os process req request ctx context props state options opts params data body payload local locals
  module user account db conn connection row record result res response obj item app conf values vars inputs`);
/** Words that stand where a value would, and say something about it. */
const REMARKS =
  wordSet(`null nil none undefined true false yes no on off empty blank unset default auto optional mandatory unknown
  invalid valid wrong incorrect correct weak strong secure insecure same different unchanged forgotten lost reset present absent
  string str text varchar char bytes bytea int integer number bool boolean object any never void unique random temporary private
  public above below ok okay error fail failure success test bcrypt scrypt argon bearer basic digest include omit await async new
  function lambda this self read write always keychain keyring bitwarden lastpass keepass prompt stdin file login user username
  email name n/a na not short long good bad safe simple complex case-sensitive sensitive readonly description type see ask
  expires since length min max minimum maximum`);
const FUNCTION_WORDS =
  wordSet(`a an the and or but if of to in on at by for from with without as is are was were be been it its
  this that these those i you we they he she my your our their his her not no do does did has have had can cannot must should
  will may please see ask use same too least most than when what which who how all any only again characters required
  der die das und ist ein nicht muss de la le el los les un una une est es en et y que du da para com di il het een`);

export function isSecret(kind: Kind, whole: string, syntax: Syntax): boolean {
  const value = whole.slice(0, JUDGED_LENGTH);
  if (kind === "pin") return /^\d{3,8}#?$|^\d{3}[ -]\d{3}$/.test(value);
  if (value.length < 4 || isStandIn(value)) return false;
  if (/\s/.test(value)) return isSpacedSecret(kind, value, syntax);
  if (syntax === "argument") return isSecret(kind, value, "literal");
  if (kind === "password" && syntax !== "code" && isDottedPassword(value, syntax)) return true;
  if (syntax !== "literal" && (TYPE.test(value) || (EXPRESSION.test(value) && !isDottedToken(value))))
    return false;
  const isRandom = looksRandom(value);
  if (kind === "opaque") return isRandom && value.length >= 16 && !isAddress(value);
  if (isRandom)
    return kind === "password" || (value.length >= (kind === "key" ? 8 : 10) && !isAddress(value));
  if (TECHNICAL.test(value) || isName(value, syntax)) return false;
  if (kind === "vague" || kind === "recovery") return isVagueSecret(value, syntax);
  const isNumber = /^\d+$/.test(value);
  if (isNumber) return value.length >= (kind === "key" ? 10 : syntax === "code" ? 6 : 4);
  if (syntax === "literal") return !isRemark(value);
  if (syntax === "setting")
    return looksChosen(value) || (value.length >= 6 && !isRemark(value) && !isInflected(value));
  return looksChosen(value) && (syntax === "prose" || !/^[a-z_][A-Za-z_]*\d?$/.test(value));
}

/** Whether a value only stands for a secret: a variable, a template, a mask, a place, a hash or our own marker. */
export function isStandIn(value: string): boolean {
  if (TEMPLATE.test(value) || MASK.test(value) || LOCATION.test(value) || PASSWORD_HASH.test(value))
    return true;
  if (FILE_TYPE.test(value) || RULES.test(value)) return true;
  if (looksRandom(value)) return /^\/[a-z]{2,}\/[a-z.]/.test(value);
  const isPath = /^\/[\w./-]*$|^[a-z_.-][a-z\d_.-]*(?:\/[\w.-]+)+\/?$/.test(value);
  return (
    isPath || (/^[A-Za-z_ .!-]+$/.test(value) && wordsOf(value).some((word) => PLACEHOLDER_WORDS.has(word)))
  );
}

/** Whether a value looks made by a machine: little of it can be read as words. */
export function looksRandom(whole: string): boolean {
  const value = whole.slice(0, 64);
  const pieces = value.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
  const length = pieces.join("").length;
  if (length < 8 || /[^!-~]/.test(value)) return false;
  if (/[{}]|\w\.\w+\(|\]\.\w|^\/\^/.test(value)) return false;
  if (/^[\da-f]{16,}$/i.test(value)) return /[a-f]/i.test(value);
  const runs = value.match(/[A-Za-z\d]+/g) ?? [];
  const unreadable = pieces.filter((piece) => !isWordLike(piece)).join("").length;
  // Letters and digits, or the two cases, alternate inside a random run, but only between the words of a name.
  const changes = pieces.length - runs.length;
  if (changes < 3) return runs.some((run) => run.length >= 16 && /[^aeiouy\d]{6}/i.test(run));
  return unreadable >= length * 0.5 || (changes >= 7 && unreadable >= length * 0.3);
}

/** Whether a word has what people add to a password: digits or symbols beside its letters. */
export function looksChosen(value: string): boolean {
  const inner = value.replace(/[!?]+$/, "");
  const hasExtras = /[\d!@#$%^&*+=~?]/.test(inner) || (inner !== value && /[a-z][A-Z]/.test(inner));
  return value.length >= 6 && /[A-Za-z\u00c0-\u04ff]/.test(value) && hasExtras && !TECHNICAL.test(value);
}

function isWordLike(piece: string): boolean {
  return piece.length >= 3 && /[aeiouy]/i.test(piece) && !/[^aeiouy]{5}/i.test(piece);
}

/** Some tokens have dots, and so pass for a member of an object. */
function isDottedToken(value: string): boolean {
  return (
    /^[\w.-]+$/.test(value) &&
    value.split(".").some((part) => part.length >= 8 && /\d/.test(part) && looksRandom(part))
  );
}

/** Whether words and numbers with dots between them are a password, rather than a member such as `config.db`. */
function isDottedPassword(value: string, syntax: Syntax): boolean {
  if (!/^\w+(?:\.[\w-]+)+[!?]*$/.test(value) || /^v?\d{1,3}(?:\.\d{1,3})+$/.test(value)) return false;
  const parts = value.split(".");
  if (RECEIVERS.has(parts[0].toLowerCase()) || parts.some((part) => TECHNICAL.test(part))) return false;
  if (/\d\d/.test(value)) return !value.includes("_");
  return (
    syntax === "setting" &&
    !/_|[a-z][A-Z]/.test(value) &&
    !wordsOf(value).some((word) => NAME_WORDS.has(word))
  );
}

/** Whether a value begins as a member of an object that holds settings does. */
export function isReference(value: string): boolean {
  const [receiver] = value.toLowerCase().split(".", 1);
  return value.includes(".") && !/\d\d/.test(value) && (RECEIVERS.has(receiver) || isName(value, "setting"));
}

/** The address of an Ethereum contract, which is often called a token, and the keys that are meant to be published. */
function isAddress(value: string): boolean {
  return /^0x[\da-f]{40}$|^pk_(?:live|test)_|^(?:ssh|ecdsa)-/i.test(value);
}

/** Whether a value is the name of a variable or of a stored secret, such as `pw_from_env` or `db-password`. */
function isName(value: string, syntax: Syntax): boolean {
  if (!/^[A-Za-z_][A-Za-z_.:-]*(?:[_-]?v?\d)?$/.test(value)) return false;
  if (/^[A-Z]+(?:_[A-Z]+)+$/.test(value)) return true;
  const words = wordsOf(value);
  if (/^(?:super|very|top)$/.test(words[0])) return false;
  const isChosenCase = syntax === "literal" && /^[A-Z][a-z]+[A-Z][A-Za-z]*\d?$/.test(value);
  return !isChosenCase && !/^[A-Z]?[a-z]+\d$/.test(value) && words.some((word) => NAME_WORDS.has(word));
}

function isVagueSecret(value: string, syntax: Syntax): boolean {
  if (syntax === "code" || value.length < 8) return false;
  const isSlug = /^[a-z\d]+(?:[_.:-][a-z\d]+)+$/i.test(value);
  if (isSlug)
    return syntax !== "prose" && value.length >= (/\d\d/.test(value) ? 11 : 20) && !/[.:]/.test(value);
  return looksChosen(value) || (syntax === "literal" && /^[A-Za-z]{16,}$/.test(value));
}

function isRemark(value: string): boolean {
  const word = value.toLowerCase().replace(/[!?.:]+$/, "");
  const isNamedAgain = /^(?:pass(?:wort|ord)|kennwort|contraseña|senha|wachtwoord|пароль|hasło)$/.test(word);
  return (
    REMARKS.has(word) ||
    FUNCTION_WORDS.has(word) ||
    isNamedAgain ||
    /^(?:required|missing|expired)$|^not[_-]|^[^!-\u024f]+$/.test(word)
  );
}

/** Whether a word has the ending of one that describes, as "rotated" and "configurable" do. */
function isInflected(value: string): boolean {
  return /^[A-Za-z][a-z-]*(?:ed|ing|ly|tion|[ai]ble|ive|ment|less|lich|oire|ado|ada|ida|orio)[!?]?$/.test(
    value,
  );
}

function isSpacedSecret(kind: Kind, value: string, syntax: Syntax): boolean {
  if (syntax !== "argument") return (kind === "password" || kind === "recovery") && isPassphrase(value);
  if (kind === "password") return !wordsOf(value).every(isOrdinary) || /\d/.test(value);
  return kind !== "opaque" && isPassphrase(value);
}

function isOrdinary(word: string): boolean {
  const bare = word.toLowerCase().replace(/[^a-zà-ÿ]/g, "");
  return FUNCTION_WORDS.has(bare) || NAME_WORDS.has(bare) || (REMARKS.has(bare) && bare !== "correct");
}

/** Whether several words are a passphrase. A message or a hint has the small words of a sentence. */
function isPassphrase(value: string): boolean {
  const words = value.trim().split(/\s+/);
  if (words.length >= 12 && words.every((word) => /^[a-z]{1,8}$/.test(word))) {
    return words.filter((word) => FUNCTION_WORDS.has(word)).length <= 2;
  }
  if (!/^[\p{L}\d][\p{L}\d_ !@#$%^&*+?~.'-]*$/u.test(value)) return false;
  const isShort = words.length <= 4;
  if (isShort && words.some((word) => looksChosen(word) && /\d/.test(word))) return true;
  if (words.some(isOrdinary)) return false;
  // A caption begins with a capital, so two words in lower case are not one.
  if (/^[a-z]{3,} [a-z]{3,}$/.test(value))
    return !words.some((word) => isRemark(word) || (word.length > 5 && isInflected(word)));
  if (words.length === 2)
    return words.some(looksChosen) || /^\p{L}{3,} \d{2,}\W*$|^\d{3,} \p{L}+\W*$/u.test(value);
  return /^[\w !@#$&*'-]*$/.test(value) && !isInflected(words[0]) && !/^\d+$/.test(words[0]);
}
