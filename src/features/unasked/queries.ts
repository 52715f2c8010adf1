/** Turns a prompt in its conversation into the queries that find what it needs. */
import { PROMPT_MARKS, probabilityOf, scoreWords, type WordModel } from "../../recall/notes/classifier.ts";
import { isAgreement, isSmallTalk } from "../../recall/small-talk.ts";

/** A longer prompt is searched by its start and by its end, as what lies between is mostly pasted. */
const LONG_PROMPT = 700;
const EACH_END = 450;
/** The request is often the last sentence or two, so those are searched by themselves as well. */
const LAST_WORDS = 160;
const CONTEXT_CHARACTERS = 240;
/** The turns before are searched too if a prompt is this likely to lean on them. */
const FOLLOWS_UP = 0.15;
const REFERS_BACK =
  /^(?:and|so|then|what about|how about)\b|\b(?:he|she|him|her|his|them|they|those|there|same)\b/i;
const SHORT_PROMPT = 80;

export interface Turn {
  speaker: "user" | "assistant";
  text: string;
}

export interface WeightedQuery {
  text: string;
  /** What a relevance under this query counts for. */
  weight: number;
}

/** `earlier` holds the turns before the prompt, oldest first. Small talk gets no query, unless it agrees to go on. */
export function queriesFor(
  prompt: string,
  earlier: Turn[],
  words: WordModel,
  resumes: boolean,
): WeightedQuery[] {
  const text = prompt.trim();
  const context = recentContext(earlier);
  if (isSmallTalk(text)) return resumes && context && isAgreement(text) ? [{ text: context, weight: 1 }] : [];
  if (text.length > LONG_PROMPT) {
    const end = text.slice(-LAST_WORDS).replace(/^[\s\S]*?(?:[.!?] |\n)(?=\S[\s\S]{15})/, "");
    const lastLine = text.slice(text.lastIndexOf("\n") + 1);
    const parts = [
      text.slice(0, EACH_END),
      lastLine.length >= 15 && lastLine.length <= EACH_END ? lastLine : end,
    ];
    return parts.map((part) => ({ text: part.toWellFormed(), weight: 1 }));
  }
  const refersBack = text.length <= SHORT_PROMPT && REFERS_BACK.test(text);
  const followUp = refersBack ? 1 : probabilityOf("followUp", scoreWords(words, text, PROMPT_MARKS));
  const inContext = { text: `${context} ${text}`, weight: Math.min(2 * followUp, 1) };
  return [{ text, weight: 1 }, ...(context && followUp >= FOLLOWS_UP ? [inContext] : [])];
}

/** The last thing that the user said with a subject of its own, and the start of the reply. */
function recentContext(earlier: Turn[]): string {
  const asked = earlier.findLast(({ speaker, text }) => speaker === "user" && !isSmallTalk(text));
  const reply = earlier.at(-1)?.speaker === "assistant" ? earlier.at(-1) : undefined;
  const parts = [asked?.text.slice(-CONTEXT_CHARACTERS), reply?.text.slice(0, CONTEXT_CHARACTERS)];
  return parts.filter(Boolean).join(" ").toWellFormed();
}
