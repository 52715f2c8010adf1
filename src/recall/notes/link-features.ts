/** What the link network is told of a note and of each earlier one that it may outdate. */
import { DAY } from "../../core/text/dates.ts";
import { dot } from "../../store/quantise.ts";
import { type CosineRange, rescale } from "../cosine-scale.ts";
import { total } from "../numbers.ts";
import { topicOverlap } from "./classifier.ts";
import type { NoteContext } from "./context.ts";
import { CUES } from "./cues.ts";
import { effectOfRewording, sharedEnds } from "./rewording.ts";

/** Added to the pool's size when averaging its vectors, since a small pool gives an unreliable mean. */
const PRIOR_POOL = 4;

/** One row for each note of the pool. */
export function linkFeatures(
  newer: NoteContext,
  pool: NoteContext[],
  cosines: CosineRange | undefined,
): number[][] {
  const closeness = [
    ...byVector("vector", newer, pool, cosines),
    ...byVector("surroundings", newer, pool, cosines),
    pool.map((older) => topicOverlap(newer.note.topics, older.note.topics)),
    byTerms("terms", newer, pool),
    byTerms("surroundingTerms", newer, pool),
  ];
  const columns = [...closeness, ...closeness.map(marginsOverRest)];
  const [takesBack, hasChanged, adds] = [
    CUES["takes back"],
    CUES["has changed"],
    /\b(?:also|too|as well|another|still)\b/i,
  ].map((cue) => cue.test(newer.text));
  // "Scrap that" names nothing, and mostly means the last thing of note that was said in the conversation.
  const [justBefore] = pool
    .filter(({ thread, note }) => thread === newer.thread && note.lasting >= 0.5)
    .sort((a, b) => b.position - a.position || b.note.start - a.note.start);
  return pool.map((older, place) => [
    ...columns.map((column) => column[place]),
    ...wordingFeatures(older, newer),
    Number(adds),
    ...noteFeatures(older, newer),
    ...[takesBack, older === justBefore, hasChanged].map(Number),
    takesBack && older === justBefore ? Math.min(4 / Math.abs(newer.position - older.position), 2) : 0,
    Math.log(pool.length) / 3,
  ]);
}

/** Returns two columns: the cosine, and the cosine after the pool's mean vector is subtracted. */
function byVector(
  field: "vector" | "surroundings",
  newer: NoteContext,
  pool: NoteContext[],
  cosines: CosineRange | undefined,
): number[][] {
  const own = newer[field];
  const [plain, centred] = [pool.map(() => 0), pool.map(() => 0)];
  if (!own || !cosines) return [plain, centred];
  const centre = new Float32Array(own.length);
  const share = 1 / (pool.length + PRIOR_POOL);
  for (const { [field]: vector = own } of pool) {
    for (let at = 0; at < centre.length; at++) centre[at] += share * vector[at];
  }
  // The vectors have unit length, so the centred cosine can be computed from dot products with the centre.
  const [ofCentre, ofOwn] = [dot(centre, centre), dot(own, centre)];
  for (const [place, { [field]: vector }] of pool.entries()) {
    if (!vector) continue;
    const [cosine, ofOlder] = [dot(own, vector), dot(vector, centre)];
    const lengths = Math.sqrt((1 - 2 * ofOwn + ofCentre) * (1 - 2 * ofOlder + ofCentre));
    plain[place] = rescale(cosine, cosines);
    centred[place] = (2 * (cosine - ofOwn - ofOlder + ofCentre)) / lengths || 0;
  }
  return [plain, centred];
}

/** Scores each pool note by the terms that it shares with the newer note. Common terms weigh less. */
function byTerms(field: "terms" | "surroundingTerms", newer: NoteContext, pool: NoteContext[]): number[] {
  const weighted = [...newer[field]].map((term) => {
    const holders = pool.filter(({ surroundingTerms }) => surroundingTerms.has(term)).length;
    return { term, weight: 1 / Math.sqrt(Math.max(holders, 1)) };
  });
  return pool.map((older) =>
    Math.log1p(total(weighted.map(({ term, weight }) => (older[field].has(term) ? weight : 0)))),
  );
}

/** By how much each value is above the highest of the others. */
function marginsOverRest(column: number[]): number[] {
  const [first, second] = [...column, 0, 0].sort((a, b) => b - a);
  return column.map((value) => Math.max(value - (value === first ? second : first), -1));
}

/** "The limit is 100" and "the limit is 250" begin alike. "Ana is on call" and "Ben is on call" only end alike. */
function wordingFeatures(older: NoteContext, newer: NoteContext): number[] {
  const { opening, ending } = sharedEnds(older, newer);
  const longest = Math.max(older.words.length, newer.words.length, 1);
  const shared = [...older.terms].filter((term) => newer.terms.has(term)).length;
  return [
    opening / longest,
    ending / longest,
    shared / Math.max(older.terms.size, 1),
    shared / Math.max(newer.terms.size, 1),
    Number(older.subject === newer.subject),
    Number(newer.person !== undefined && newer.person !== older.person),
    Number(older.subject !== "" && opening >= 2 && effectOfRewording(older, newer) === "replaces"),
    Number(older.hasNumber && newer.hasNumber),
    Number(older.hasNumber !== newer.hasNumber),
  ];
}

function noteFeatures(older: NoteContext, newer: NoteContext): number[] {
  const turnsApart = older.thread === newer.thread ? Math.abs(newer.position - older.position) : Infinity;
  return [
    newer.note.change,
    Math.sqrt(newer.note.change),
    newer.note.lasting,
    older.note.lasting,
    older.note.replaceable,
    older.note.change,
    older.note.standing,
    Number(newer.note.saved),
    Number(newer.vector !== undefined),
    Math.min(2 / turnsApart, 1),
    Number(newer.note.time - older.note.time < DAY / 2),
  ];
}
