import { stemmer } from "stemmer";

// The baseline shares no analysis or scoring with recall, so that changes to recall do not affect it.

const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.75;

const STOP_WORDS = new Set(
  `a about an and are as at be been but by can could d did do does for from had has have he her him his how i if
  in into is it its ll m me my no not of on or our re s she so t that the their them then there these they this
  to ve was we were what when where which who why will with would you your`.split(/\s+/),
);

const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]+/gu;

/** Textbook BM25. For a query, gives the positions of the texts that share a term with it, best first. */
export function bm25(texts: string[]): (query: string) => number[] {
  const documents = texts.map(tokenise);
  const averageLength = documents.reduce((sum, terms) => sum + terms.length, 0) / documents.length;
  const postings = buildPostings(documents);

  return (query) => {
    const scores = new Map<number, number>();
    for (const term of new Set(tokenise(query))) {
      const counts = postings.get(term) ?? new Map<number, number>();
      const rarity = Math.log(1 + (documents.length - counts.size + 0.5) / (counts.size + 0.5));
      for (const [position, count] of counts) {
        const length = 1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * documents[position].length) / averageLength;
        const weight = (count * (SATURATION + 1)) / (count + SATURATION * length);
        scores.set(position, (scores.get(position) ?? 0) + rarity * weight);
      }
    }
    return [...scores]
      .sort(([a, scoreOfA], [b, scoreOfB]) => scoreOfB - scoreOfA || a - b)
      .map(([position]) => position);
  };
}

/** For each term, how often it occurs in each document that has it. */
function buildPostings(documents: string[][]): Map<string, Map<number, number>> {
  const postings = new Map<string, Map<number, number>>();
  documents.forEach((terms, position) => {
    for (const term of terms) {
      const counts = postings.get(term) ?? new Map<number, number>();
      postings.set(term, counts.set(position, (counts.get(position) ?? 0) + 1));
    }
  });
  return postings;
}

/** Porter stems without stop words, and pairs of characters in scripts that have no spaces. */
function tokenise(text: string): string[] {
  const spaced = text.toLowerCase().replace(UNSPACED, (run) => ` ${splitIntoBigrams([...run]).join(" ")} `);
  const words = spaced.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return words.filter((word) => !STOP_WORDS.has(word)).map(stemmer);
}

function splitIntoBigrams(characters: string[]): string[] {
  return characters.length === 1
    ? characters
    : characters.slice(1).map((second, index) => characters[index] + second);
}
