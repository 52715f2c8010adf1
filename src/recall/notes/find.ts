/** Finds the sentences of a memory that will matter later. */
import { APPROVED_PLAN, type Memory, type Span } from "../../core/memory.ts";
import { keywordsOf } from "../../core/text/analyse.ts";
import { isNonLatin } from "../../core/text/script.ts";
import type { FoundNote, NoteSource } from "../../store/notes.ts";
import { unit } from "../../store/quantise.ts";
import type { CalibratedEmbedder } from "../coefficients/index.ts";
import { textToEmbed } from "../passages.ts";
import {
  classify,
  type Head,
  probabilityOf,
  scoreWords,
  type WordModel,
  type WordScores,
} from "./classifier.ts";
import { CUES, ceilingOnLasting } from "./cues.ts";
import { findPasted } from "./pasted.ts";
import { splitStatements } from "./statements.ts";

/** Only this many characters of a memory are searched for notes. Recall still searches the whole text. */
const MOST_CHARACTERS = 12_000;
/** A memory that was saved on purpose is one note if it is no longer than this. */
const WHOLE_NOTE = 320;
/**
 * A sentence is embedded only if the word model gives it at least this probability of lasting. Non-English
 * sentences are exempt when the embedder is multilingual.
 */
const WORTH_EMBEDDING = 0.06;
const MOST_EMBEDDED = 24;
/** A sentence that is less likely than this to last is no note. */
const LEAST_LASTING = 0.12;
const MOST_NOTES = 12;
/** The probability that what was saved on purpose lasts, whatever its wording. */
const SAVED_LASTING = 0.9;
/**
 * A sentence that has few keywords or refers back is quoted with the previous one, if both fit this length.
 */
const WITH_LEAD_IN = 170;
const FEW_KEYWORDS = 3;
const LEANS_BACK = /^(?:\S+ ){0,3}?(?:it|its|it's|them|that|thats|that's|those|they|he|she|so)\b/i;

/** A memory, and what is known of how it came to be stored. */
export interface Utterance {
  memory: Pick<Memory, "text" | "speaker"> & Partial<Pick<Memory, "kind">>;
  source: Exclude<NoteSource, "pasted">;
  /** Set if it was saved on purpose, and not captured from a conversation. */
  saved: boolean;
  /** Set if it is not in English. */
  foreign: boolean;
  /** Spans that are notes whatever the classifiers say. */
  chosen: Span[];
  /** If set, only the `chosen` spans become notes. */
  onlyChosen: boolean;
}

export interface Classifiers {
  words: WordModel;
  vectors: CalibratedEmbedder | undefined;
}

/** A sentence that may become a note. */
export interface Statement extends Span {
  text: string;
  source: NoteSource;
  /** The marks of `weighFeatures`. */
  marks: string[];
  chosen: boolean;
}

/** The statements of an utterance in order: its chosen spans, and the sentences outside them. */
export function statementsIn({ memory, source, saved, chosen, onlyChosen }: Utterance): Statement[] {
  const text = memory.text.slice(0, MOST_CHARACTERS);
  const pasted = source === "user" && memory.kind !== APPROVED_PLAN ? findPasted(text) : [];
  const isWhole = saved && text.length <= WHOLE_NOTE && (pasted.length === 0 || !text.trim().includes("\n"));
  const start = text.length - text.trimStart().length;
  const sentences = isWhole ? [{ start, end: text.trimEnd().length }] : splitStatements(text);
  const others = onlyChosen
    ? []
    : sentences.filter((sentence) => !chosen.some((span) => overlap(span, sentence)));
  const turnsUnreal = text.search(CUES.unreal);
  return [...chosen, ...others]
    .sort((a, b) => a.start - b.start)
    .map((span, place, all) => {
      const isPasted = !isWhole && pasted.some((paste) => overlap(paste, span));
      const position =
        all.length === 1 ? "only" : place === 0 ? "first" : place === all.length - 1 ? "last" : "middle";
      return {
        start: span.start,
        end: span.end,
        text: memory.text.slice(span.start, span.end),
        source: isPasted ? "pasted" : source,
        marks: [
          `@${position}`,
          `@among ${Math.min(Math.round(Math.log2(all.length)), 4)}`,
          ...(isPasted ? ["@pasted"] : []),
          ...(turnsUnreal >= 0 && turnsUnreal < span.start ? ["@after unreal"] : []),
        ],
        chosen: chosen.includes(span),
      };
    });
}

/** A statement that the word model scored high enough to be classified in full. */
export interface NoteCandidate {
  statement: Statement;
  byWords: WordScores;
  /** The text whose vector `notesFrom` needs. Missing where a vector would be no use. */
  toEmbed?: string;
}

export function candidatesIn(utterance: Utterance, { words, vectors }: Classifiers): NoteCandidate[] {
  const { memory, saved, foreign } = utterance;
  const head = headFor(utterance);
  const embeds = vectors !== undefined && !(vectors.embedder.englishOnly && isNonLatin(memory.text));
  const wordsSayLittle = foreign && vectors?.embedder.englishOnly !== true && head === "lasting";
  const least = saved || wordsSayLittle ? 0 : head === "finding" ? LEAST_LASTING : WORTH_EMBEDDING;
  return statementsIn(utterance)
    .map((statement) => {
      const byWords = scoreWords(words, statement.text, statement.marks);
      return { statement, byWords, chance: statement.chosen ? 1 : probabilityOf(head, byWords) };
    })
    .filter(({ chance }) => chance >= least)
    .sort((a, b) => b.chance - a.chance)
    .filter(({ statement }, place) => statement.chosen || place < MOST_EMBEDDED)
    .map(({ statement, byWords }) => ({
      statement,
      byWords,
      toEmbed: embeds ? textToEmbed(memory, statement) : undefined,
    }));
}

/** The notes among some candidates, in order. `embedded` holds the vector of each `toEmbed`. */
export function notesFrom(
  utterance: Utterance,
  candidates: NoteCandidate[],
  embedded: Map<string, Float32Array>,
  { vectors }: Classifiers,
): FoundNote[] {
  if (candidates.length === 0) return [];
  const { saved } = utterance;
  const statements = statementsIn(utterance);
  const notes = candidates.map(
    ({ statement: { start, end, text, source, chosen }, byWords, toEmbed }): FoundNote => {
      const raw = toEmbed === undefined ? undefined : embedded.get(toEmbed);
      const vector = raw && unit(raw);
      const scores = classify(byWords, vectors?.meaning, vector);
      const floor = chosen ? 1 : saved && statements.length === 1 ? SAVED_LASTING : 0;
      const { standing, change, replaceable, topics } = scores;
      const ceiling = ceilingOnLasting(text, change >= 0.5);
      const lasting = Math.max(Math.min(scores[headFor(utterance)], ceiling), floor);
      return {
        start,
        end,
        lasting,
        standing,
        change,
        replaceable,
        topics,
        source,
        saved,
        status: "found",
        vector,
      };
    },
  );
  const kept = notes
    .filter(({ lasting }) => lasting >= LEAST_LASTING)
    .sort((a, b) => b.lasting - a.lasting)
    .filter(({ lasting }, place) => lasting === 1 || place < MOST_NOTES)
    .sort((a, b) => a.start - b.start);
  return withLeadIns(kept, statements);
}

function headFor({ source, saved }: Utterance): Head {
  return source === "assistant" && !saved ? "finding" : "lasting";
}

/** Extends a note to the previous sentence if it needs that context, as "Keep them a full week" does. */
function withLeadIns(notes: FoundNote[], statements: Statement[]): FoundNote[] {
  const absorbed = new Set<FoundNote>();
  const widened = notes.toReversed().map((note) => {
    const place = statements.findIndex(({ start }) => start === note.start);
    const [before, own] = [statements[place - 1], statements[place]];
    const rival = notes.find(({ start }) => start === before?.start);
    const needsLeadIn =
      !own.chosen &&
      !absorbed.has(note) &&
      (keywordsOf(own.text).length <= FEW_KEYWORDS || LEANS_BACK.test(own.text));
    const mayTake = before?.source === own.source && own.end - before.start <= WITH_LEAD_IN && !before.chosen;
    if (!needsLeadIn || !mayTake || (rival && rival.lasting >= Math.min(note.lasting, 0.5))) return note;
    if (rival) absorbed.add(rival);
    return { ...note, start: before.start };
  });
  return widened.filter((note) => !absorbed.has(note)).reverse();
}

export function overlap(one: Span, other: Span): boolean {
  return one.start < other.end && other.start < one.end;
}
