/** Fits the network that says whether one note outdates another. */
import { mean, sample, seededRandom } from "../../src/core/statistics.ts";
import { runNetwork, sigmoid } from "../../src/recall/network.ts";
import { topicOverlap } from "../../src/recall/notes/classifier.ts";
import { type NoteContext, NoteContexts } from "../../src/recall/notes/context.ts";
import { overlap } from "../../src/recall/notes/find.ts";
import {
  isBefore,
  linkCandidates,
  MAY_OUTDATE,
  mayChangeSomething,
  mayOutdate,
  OUTDATES,
} from "../../src/recall/notes/link.ts";
import { linkFeatures } from "../../src/recall/notes/link-features.ts";
import type { Subject } from "./corpora.ts";
import { type History, successorsOf } from "./histories.ts";
import type { NetworkExample, NetworkShape } from "./network.ts";

export const LINK_NETWORK: NetworkShape = { hidden: 32, epochs: 12, decay: 0.03 };

export interface LinkExample extends NetworkExample {
  /** Whether its pool was drawn for the fit, so that the product would never score it. */
  isDrawn: boolean;
}

/**
 * Every pair that the product would score in a history's store. There a change always has a statement to outdate, which
 * a new user's few notes seldom hold. So each statement is also scored against small pools, with and without it.
 */
export async function linkExamples(
  { store, coefficients }: Subject,
  history: History,
): Promise<LinkExample[]> {
  const { index, refs, embedder } = store;
  const cosines = embedder && (await coefficients.calibrate(embedder)).cosines;
  const linker = { index, contexts: new NoteContexts(index), cosines };
  const spans = new Map(history.turns.map(({ ref, span }) => [ref, span]));
  const refOf = ({ note }: NoteContext): string => refs.get(note.memory) ?? "";
  const isLabelled = (each: NoteContext): boolean => {
    const span = spans.get(refOf(each));
    return span !== undefined && overlap(span, each.note);
  };
  const random = seededRandom();
  const examples: LinkExample[] = [];
  const notes = await linker.contexts.of(await index.notes.inMemories([...refs.keys()]));
  for (const newer of notes.filter(({ note }) => mayChangeSomething(note))) {
    const isReplaced = (older: NoteContext): boolean =>
      successorsOf(history, refOf(older)).includes(refOf(newer));
    const add = (older: NoteContext, features: number[], isDrawn: boolean): void => {
      // Another sentence of the two messages is neither the change nor plainly unrelated to it.
      if (isReplaced(older) && !(isLabelled(older) && isLabelled(newer))) return;
      const labels = [Number(isReplaced(older))];
      examples.push({ inputs: Float32Array.from(features), labels, weight: 1, isDrawn });
    };
    for (const { older, features } of await linkCandidates(newer, linker)) add(older, features, false);
    if (!isLabelled(newer)) continue;
    const earlier = notes.filter(
      (older) => isLabelled(older) && isBefore(older.note, newer.note) && mayOutdate(newer, older),
    );
    for (const pool of smallPools(newer, earlier, isReplaced, random)) {
      for (const [place, features] of linkFeatures(newer, pool, cosines).entries())
        add(pool[place], features, true);
    }
  }
  return examples;
}

/** What a new user's scope might hold: a few notes at random, the one just before, the closest in topic, or what is outdated. */
function smallPools(
  newer: NoteContext,
  earlier: NoteContext[],
  isReplaced: (older: NoteContext) => boolean,
  random: () => number,
): NoteContext[][] {
  const [replaced, strangers] = [earlier.filter(isReplaced), earlier.filter((each) => !isReplaced(each))];
  const few = (least: number): NoteContext[] => sample(strangers, least + 3 * random() ** 3, random);
  const justBefore = strangers.filter(({ thread }) => thread !== null && thread === newer.thread).slice(-1);
  const closeness = ({ note }: NoteContext): number => topicOverlap(note.topics, newer.note.topics);
  const closest = strangers.toSorted((a, b) => closeness(b) - closeness(a)).slice(0, 1);
  return [few(1), justBefore, closest, replaced.length > 0 ? [...replaced, ...few(0)] : []];
}

export const LINK_COLUMNS = [
  "Changes",
  "Marked",
  "Marks that are right",
  "Linked at all",
  "Links that are right",
];

/** In the order of `LINK_COLUMNS`. A change that was never a candidate counts as missed. */
export function measureLinks(subjects: { subject: Subject; examples: LinkExample[] }[]): number[] {
  const pairs = subjects.flatMap(({ subject, examples }) =>
    examples
      .filter(({ isDrawn }) => !isDrawn)
      .map(({ inputs, labels: [label = 0] }) => ({
        label,
        chance: sigmoid(runNetwork(subject.coefficients.links, inputs)[0]),
      })),
  );
  const changes = subjects.reduce(
    (sum, { subject: { history } }) =>
      sum +
      (history ? [...history.replacedBy.keys()].flatMap((label) => successorsOf(history, label)).length : 0),
    0,
  );
  return [
    changes,
    ...[OUTDATES, MAY_OUTDATE].flatMap((least) => {
      const labels = pairs.filter(({ chance }) => chance >= least).map(({ label }) => label);
      return [labels.filter(Boolean).length / changes, mean(labels)];
    }),
  ];
}
