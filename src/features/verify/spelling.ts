/** Removes the differences of markup and spelling that a model takes for differences of meaning. */

const LINK = /!?\[([^[\]\n]{1,200})\](?:\((?:[^()\s]|\([^()\s]*\)){0,500}\)|\[[^[\]\n]{0,100}\])/g;
const CODE = /(?<!`)`([^`\n]{1,200})`(?!`)/g;
const BOLD = /(\*\*|__)(?=[^\s*_])([^\n]{1,200}?)(?<=\S)\1/g;

const OPEN_TASK = /^[-*+] \[ \] /;
const NAME_THEN_NUMBER = /\b(\p{Lu}{2,})-?(?=\d)/gu;
const NUMBER_THEN_UNIT = /(?<=\b\d[\d.]{0,9})(?=(?:[kKMGT]i?B|[MG]Hz|ms|min|km|kg|mm|cm)\b)/g;

/** Gives one spelling to "RFC8878" and "RFC 8878", and to "64MiB" and "64 MiB". An empty checkbox is put in words. */
export function respell(text: string): string {
  return withoutMarkup(text)
    .replace(OPEN_TASK, "- Not done yet: ")
    .replace(NAME_THEN_NUMBER, "$1 ")
    .replace(NUMBER_THEN_UNIT, " ");
}

export function withoutMarkup(text: string): string {
  return text.replace(LINK, "$1").replace(BOLD, "$2").replace(CODE, "$1");
}

/** Whether a word can only be a name in a program or a standard: `--force`, `maxBuffer`, `CRC32`, `os.cpus`. */
export function isIdentifier(word: string): boolean {
  return /^--?\w|\p{Ll}\p{Lu}|\p{Lu}{2}|\p{L}\d|\w[_.]\p{L}/u.test(word);
}
