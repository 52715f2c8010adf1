/**
 * The prompts of a history were written to share few words with what they need. People also ask after any past message
 * in its own words, and a ranking that never saw that would put a lasting note above a plain match.
 */
import { sample } from "../../src/core/statistics.ts";
import { keywordsOf } from "../../src/core/text/analyse.ts";
import { isQuestion } from "../../src/recall/traits.ts";
import type { Turn } from "./histories.ts";

const FRAMES = [
  "_",
  "_?",
  "What was that about the _?",
  "How was the _ handled?",
  "Remind me of the _",
  "Where is the _?",
];
/** A word is telling if no more messages than this hold it. */
const MOST_HOLDERS = 3;

export interface LookUp {
  text: string;
  evidence: string[];
  fine: string[];
}

/** Each is two to four telling words of one message. Other messages that hold half of them are neither right nor wrong. */
export function lookUpsIn(turns: Turn[], count: number, random: () => number): LookUp[] {
  const words = turns.map(({ text }) => keywordsOf(text).filter(({ source }) => /^[a-z]{4,}$/.test(source)));
  const holders = (term: string): Turn[] =>
    turns.filter((_, place) => words[place].some((word) => word.term === term));
  const statements = [...turns.keys()].filter((place) => !isQuestion(turns[place].text));
  return sample(statements, count, random).flatMap((place) => {
    const telling = words[place].filter(({ term }) => holders(term).length <= MOST_HOLDERS);
    const first = Math.floor(random() * Math.max(telling.length - 2, 0));
    const asked = telling.slice(first, first + 2 + Math.floor(3 * random()));
    if (asked.length < 2) return [];
    const [frame] = sample(FRAMES, 1, random);
    const sharers = asked.flatMap(({ term }) => holders(term));
    const alike = sharers.filter(
      (turn) => 2 * sharers.filter((each) => each === turn).length >= asked.length,
    );
    return {
      text: frame.replace("_", asked.map(({ source }) => source).join(" ")),
      evidence: [turns[place].ref],
      fine: alike.filter((turn) => turn !== turns[place]).map(({ ref }) => ref),
    };
  });
}
