/** Removes the differences of markup and spelling that a model takes for differences of meaning. */

const LINK = /!?\[([^[\]\n]{1,200})\](?:\((?:[^()\s]|\([^()\s]*\)){0,500}\)|\[[^[\]\n]{0,100}\])/g;
const CODE = /(?<!`)`([^`\n]{1,200})`(?!`)/g;
const BOLD = /(\*\*|__)(?=[^\s*_])([^\n]{1,200}?)(?<=\S)\1/g;

export function withoutMarkup(text: string): string {
  return text.replace(LINK, "$1").replace(BOLD, "$2").replace(CODE, "$1");
}

/** Whether a word can only be a name in a program or a standard: `--force`, `maxBuffer`, `CRC32`, `os.cpus`. */
export function isIdentifier(word: string): boolean {
  return /^--?\w|\p{Ll}\p{Lu}|\p{Lu}{2}|\p{L}\d|\w[_.]\p{L}/u.test(word);
}
