import { isStopWord, withoutClitic } from "../english.ts";
import { isNonLatin } from "../script.ts";
import type * as catalogue from "./catalogue.ts";
import type { Language } from "./catalogue.ts";

/** The language of a longer text is told from this many characters. */
const SAMPLE = 600;
/** A text with this share of English stop words is English, and no other list is consulted. */
const CLEARLY_ENGLISH = 0.3;
/** In a text of up to this many words, one stop word is enough to name a language. */
const SHORT = 4;
/** In a longer one, at least this share of the words must be stop words. Code and logs have a few by chance. */
const LEAST_SHARE = 0.12;
/** Letters between white space and punctuation, so that the parts of a path or an identifier do not count. */
const WORD = /(?<=^|[\s"“„«(¿¡])[a-z\u00c0-\u1fff'’]+(?=[.,;:!?"”»)]*(?:\s|$))/g;

/** An `import()` for each text would go through the module loader each time. */
let loading: Promise<typeof catalogue> | undefined;

/**
 * The languages other than English that a text may be in, judged by its script and its stop words. Several are
 * given only if they fit equally well. The list is empty for English, for code, and for a text too short to tell.
 */
export async function detectLanguages(text: string): Promise<Language[]> {
  const sample = text.slice(0, SAMPLE).toLowerCase().normalize();
  const words: string[] = sample.match(WORD) ?? [];
  const english = words.filter((word) => isStopWord(withoutClitic(word.replace("’", "'"))));
  const nonLatin = isNonLatin(sample);
  const accented = /[\u00df-\u00f6\u00f8-\u024f\u1e00-\u1eff]/.test(sample);
  if (!nonLatin && !accented && english.length >= CLEARLY_ENGLISH * words.length) return [];

  const { LANGUAGES, UNDETERMINED } = await loadCatalogue();
  const stopWordsIn = ({ stopWords }: Language): number =>
    words.filter((word) => stopWords.has(word) && (nonLatin || (word.length > 1 && !isStopWord(word))))
      .length;
  if (nonLatin) {
    const written = LANGUAGES.filter(({ script }) => script?.test(sample));
    return written.length > 0 ? highest(written, stopWordsIn) : [UNDETERMINED];
  }
  const least = Math.max(accented || words.length <= SHORT ? 1 : 2, LEAST_SHARE * words.length);
  const likely = LANGUAGES.filter((language) => {
    const found = stopWordsIn(language);
    return found >= least && found > english.filter((word) => !language.stopWords.has(word)).length;
  });
  return highest(likely, stopWordsIn);
}

/** The known languages among these codes. */
export async function languagesByCode(codes: string[]): Promise<Language[]> {
  if (codes.length === 0) return [];
  return (await loadCatalogue()).LANGUAGES.filter(({ code }) => codes.includes(code));
}

function loadCatalogue(): Promise<typeof catalogue> {
  loading ??= import("./catalogue.ts");
  return loading;
}

function highest(languages: Language[], score: (language: Language) => number): Language[] {
  const scores = languages.map(score);
  return languages.filter((_, place) => scores[place] === Math.max(...scores));
}
