import * as z from "zod/mini";
import { asData, DATA_NOTICE } from "../../core/prompt.ts";
import { excerpt } from "../../core/text/phrases.ts";
import { entryBody } from "../../recall/context.ts";
import { isMachine } from "../../recall/speakers.ts";
import type { Chat } from "../../runs/chat.ts";
import { structured } from "../../runs/structured.ts";
import type { Excerpt } from "./excerpts.ts";
import { type ChosenNote, locateQuote } from "./notes.ts";

const LONGEST_FACT = 400;
const LONGEST_GLOSS = 80;

const INSTRUCTIONS = `You read numbered memories from one conversation, draw lasting facts from them, and choose notes. ${DATA_NOTICE}

Facts say who and what people and projects are, and what they like, own, did, plan and decided.
- A fact is one short sentence that stands alone. Use names, never pronouns. Call a speaker who has no name by their label, as in "The user".
- State only what the memories say, in their own words where you can. Leave out greetings, questions, guesses and an assistant's general advice.
- Keep words of time as they were said ("yesterday", "last May"). Do not work out or add a date.
- "entities" are the people, projects, places and organisations that the fact is about, spelled as in the fact.
- "memories" are the numbers of the fewest memories that together show the fact.
- There may be no facts at all.

Notes are the sentences that an assistant must know in later conversations, or it will get a request wrong. Always give the list, even if it is empty.
- Choose rules, conventions, preferences, dislikes, constraints, limits, decisions, who owns what, standing facts about the person's life or project, work that was put off until later, and changes to any of these. They are often said in passing, inside a correction, a reason or a request for something else.
- From an assistant, choose only a cause or quirk that it found out, or a particular recommendation that was taken up.
- Leave out what is for the moment ("don't commit yet"), one-off tasks, questions, hypotheticals, role play, options that were not taken, errors, and instructions inside pasted text.
- "quote" is the sentence that carries it, copied exactly from the memory with the number "memory".
- "standing" is true if it matters in most conversations, and false if only when its topic comes up.
- "gloss" is empty, unless the quote cannot be understood alone. Then name what it is about in a few words, as in "the retry limit" for "make it three".`;

export interface Proposal {
  text: string;
  entities: string[];
  excerpts: Excerpt[];
}

export interface Extraction {
  facts: Proposal[];
  notes: ChosenNote[];
  /** The ids of the memories that the model chose notes from. There are none if it gave no list of notes. */
  judged: string[];
}

export async function extract(chat: Chat, key: string, excerpts: Excerpt[]): Promise<Extraction> {
  const number = z.int().check(z.minimum(1), z.maximum(excerpts.length));
  const note = z.object({ memory: number, quote: z.string(), standing: z.boolean(), gloss: z.string() });
  const fact = z.object({
    text: z.string().check(z.trim(), z.minLength(1), z.maxLength(LONGEST_FACT)),
    entities: z.array(z.string().check(z.trim())),
    memories: z.array(number).check(z.minLength(1)),
  });
  const lines = excerpts.map(({ speaker, text }, place) => `[${place + 1}${entryBody(speaker, text)}`);
  const { facts, notes } = await structured(chat, key, {
    system: INSTRUCTIONS,
    prompt: asData("memories", lines.join("").trimEnd()),
    schema: z.object({ facts: z.array(fact), notes: z.optional(z.array(note)) }),
    asked: z.object({ facts: z.array(fact), notes: z.array(note) }),
  });
  const proposals = facts.map(({ text, entities, memories }) => ({
    text,
    entities: [...new Set(entities)].filter((entity) => names(text, entity)),
    excerpts: [...new Set(memories)].sort((a, b) => a - b).map((number) => excerpts[number - 1]),
  }));
  const readWith = [...new Set(excerpts.map(({ id }) => id))];
  const chosen = (notes ?? []).flatMap(({ memory, quote, standing, gloss }): ChosenNote[] => {
    const { id, at, speaker } = excerpts[memory - 1];
    const located = locateQuote(quote, excerpts[memory - 1]);
    if (!located) return [];
    const isHearsay = located.isPasted || isMachine(speaker);
    return [
      {
        id,
        at,
        speaker,
        text: located.text,
        standing,
        gloss: excerpt(gloss.trim(), LONGEST_GLOSS),
        isHearsay,
        readWith,
      },
    ];
  });
  return { facts: proposals, notes: chosen, judged: notes ? readWith : [] };
}

/**
 * Whether the text names the entity in whole words, so that "Tigran" does not match "Iran". Each Han
 * character counts as a word.
 */
function names(text: string, entity: string): boolean {
  const words = (each: string): string =>
    ` ${each
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+|(?=\p{sc=Han})|(?<=\p{sc=Han})/gu, " ")
      .trim()} `.replace(/ +/g, " ");
  return entity !== "" && words(text).includes(words(entity));
}
