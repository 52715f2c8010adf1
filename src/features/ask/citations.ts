const CITATION = /\s*\[(\d{1,9}(?:\s*[,;]\s*\d{1,9})*)(?:, outdated)?\]/g;
const LONGEST_WORD = 40;

export interface Cited {
  /** Without the citations that name no entry. */
  text: string;
  /** The numbers of the entries cited, in order of first mention. */
  cited: number[];
  /** Numbers that were cited but name no entry. */
  invented: number[];
}

/** Dated text whose entries are numbered from 1 to `entries`. */
export interface NumberedContext {
  context: string;
  entries: number;
}

/** Checks the `[n]` marks of a text against what it was written from. */
export function checkCitations(text: string, { context, entries }: NumberedContext): Cited {
  const cited = new Set<number>();
  const invented = new Set<number>();
  const checked = text.replace(CITATION, (mark, list: string, at: number) => {
    const before = text.slice(Math.max(at - LONGEST_WORD, 0), at);
    // A mark as in `argv[2]` is not a citation if a memory has that exact text, which the context escapes.
    const word = /[\w)][\w)[\]]*$/.exec(before);
    if (word && mark.startsWith("[") && context.includes((word[0] + mark).replace(/[[\]]/g, "\\$&")))
      return mark;
    const numbers = list.split(/[,;]/).map(Number);
    const real = numbers.filter((number) => number >= 1 && number <= entries);
    for (const number of numbers) (real.includes(number) ? cited : invented).add(number);
    // What stands on either side of a dropped mark must not join into a new one, as in `[[9]2]`.
    if (real.length === 0) return /\[[\d,;\s]*$/.test(before) ? "?" : "";
    return mark.slice(0, mark.indexOf("[")) + real.map((each) => `[${each}]`).join("");
  });
  return { text: checked, cited: [...cited], invented: [...invented] };
}

export function withoutCitations(text: string): string {
  return text.replace(CITATION, "").trim();
}
