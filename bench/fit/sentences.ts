/** The labelled sentences that the classifiers are fitted on. They come from this project's own text alone. */
import { HEADS, type Head, PROMPT_MARKS } from "../../src/recall/notes/classifier.ts";
import { overlap, statementsIn, type Utterance } from "../../src/recall/notes/find.ts";
import { textToEmbed } from "../../src/recall/passages.ts";
import type { History, TopicSentence, Turn } from "./histories.ts";
import type { Targets } from "./network.ts";

export const CLASSIFIER_FOLDS = 3;
/** A sentence by itself is less like what the product meets than one in its conversation. */
const LONE_WEIGHT = 0.5;
/** Most of an assistant's sentences are plainly no findings, so only every so many of them is embedded and learnt by meaning. */
const ASSISTANT_STRIDE = 4;

export interface Sentence extends Targets {
  text: string;
  marks: string[];
  /** What the product would embed for it. Missing if it is left out of the networks. */
  toEmbed?: string;
  topic?: string;
  isEnglish: boolean;
  fold: number;
}

export function sentencesFrom(histories: History[], byTopic: TopicSentence[]): Sentence[] {
  const inHistories = histories.flatMap((history, place) =>
    [...history.turns.flatMap((turn) => statementsOf(turn, history)), ...promptsOf(history)].map(
      (sentence) => ({
        ...sentence,
        isEnglish: history.isEnglish,
        fold: place % CLASSIFIER_FOLDS,
      }),
    ),
  );
  const alone = byTopic.flatMap((each, place) =>
    loneSentences(each).map((sentence) => ({ ...sentence, isEnglish: true, fold: place % CLASSIFIER_FOLDS })),
  );
  return [...inHistories, ...alone];
}

type Unplaced = Omit<Sentence, "isEnglish" | "fold">;

function statementsOf(turn: Turn, history: History): Unplaced[] {
  const isAssistant = turn.speaker === "assistant";
  const saved = turn.kind === "note";
  const holds = !history.passing.includes(turn.ref);
  const changes = [...history.replacedBy.values()].includes(turn.ref);
  return statementsIn(utterance(turn, saved)).flatMap((statement) => {
    const lasts = holds && turn.span !== undefined && overlap(turn.span, statement);
    const { text, marks } = statement;
    const toEmbed = textToEmbed(turn, statement);
    if (isAssistant) {
      const isEmbedded = lasts || text.length % ASSISTANT_STRIDE === 0;
      return {
        text,
        marks,
        toEmbed: isEmbedded ? toEmbed : undefined,
        labels: labels({ finding: lasts }),
        weight: 1,
      };
    }
    const isReplaced = history.replacedBy.has(turn.ref);
    const ofNote = lasts && {
      standing: isReplaced || history.standing.length === 0 ? undefined : history.standing.includes(turn.ref),
      change: changes,
      // Where every statement was written for a change, being left alone says nothing of one.
      replaceable: history.prompts.length > 0 ? isReplaced || changes : undefined,
    };
    // Every line of a notebook lasts, so it would only teach that plain sentences do.
    return {
      text,
      marks,
      toEmbed,
      labels: labels({ lasting: saved ? undefined : lasts, ...ofNote }),
      weight: 1,
    };
  });
}

function promptsOf({ prompts, genre }: History): Unplaced[] {
  return prompts.map(({ kind, turns }) => {
    const text = turns[turns.length - 1];
    // A notebook's questions with no answer are worded as those with one are.
    const need = genre === "saved" && kind === "nothing" ? undefined : kind !== "nothing";
    return {
      text,
      marks: PROMPT_MARKS,
      toEmbed: text,
      labels: labels({ need, followUp: turns.length > 1 }),
      weight: 1,
    };
  });
}

function loneSentences({ topic, role, text }: TopicSentence): Unplaced[] {
  const lasts = role === "S" || role === "C";
  const memory = { text, speaker: "user" };
  const said = {
    text,
    marks: ["@alone"],
    toEmbed: textToEmbed(memory, { start: 0, end: text.length }),
    labels: labels({ lasting: lasts, change: lasts ? role === "C" : undefined }),
    topic: lasts ? topic : undefined,
    weight: LONE_WEIGHT,
  };
  if (role !== "R" && role !== "G") return [said];
  const asked = {
    text,
    marks: PROMPT_MARKS,
    toEmbed: text,
    labels: labels({ need: role === "R", followUp: false }),
    topic: role === "R" ? topic : undefined,
    weight: 1,
  };
  return [{ ...said, toEmbed: undefined }, asked];
}

function utterance(memory: Utterance["memory"], saved: boolean): Utterance {
  const source = memory.speaker === "assistant" ? "assistant" : "user";
  return { memory, source, saved, foreign: false, chosen: [], onlyChosen: false };
}

function labels(known: Partial<Record<Head, boolean>>): Targets["labels"] {
  return HEADS.map((head) => (known[head] === undefined ? undefined : Number(known[head])));
}
