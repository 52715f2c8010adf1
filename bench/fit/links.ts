/** Fits the network that says whether one note outdates another. */
import { mean } from "../../src/core/statistics.ts";
import { runNetwork, sigmoid } from "../../src/recall/network.ts";
import { NoteContexts } from "../../src/recall/notes/context.ts";
import { overlap } from "../../src/recall/notes/find.ts";
import { linkCandidates, MAY_OUTDATE, mayChangeSomething, OUTDATES } from "../../src/recall/notes/link.ts";
import type { NoteCard } from "../../src/store/notes.ts";
import type { Subject } from "./corpora.ts";
import { type History, successorsOf } from "./histories.ts";
import type { NetworkExample, NetworkShape } from "./network.ts";

export const LINK_NETWORK: NetworkShape = { hidden: 32, epochs: 12, decay: 0.03 };

/** Every pair that the product would score in a history's store. */
export async function linkExamples(
  { store, coefficients }: Subject,
  history: History,
): Promise<NetworkExample[]> {
  const { index, refs, embedder } = store;
  const cosines = embedder && (await coefficients.calibrate(embedder)).cosines;
  const linker = { index, contexts: new NoteContexts(index), cosines };
  const spans = new Map(history.turns.map(({ ref, span }) => [ref, span]));
  const labelOf = (note: NoteCard): string => {
    const ref = refs.get(note.memory) ?? "";
    const span = spans.get(ref);
    return span && overlap(span, note) ? ref : "";
  };
  const examples: NetworkExample[] = [];
  const notes = await index.notes.inMemories([...refs.keys()]);
  for (const newer of await linker.contexts.of(notes.filter(mayChangeSomething))) {
    for (const { older, features } of await linkCandidates(newer, linker)) {
      const outdates = successorsOf(history, labelOf(older.note)).includes(labelOf(newer.note));
      // Another sentence of the two messages is neither the change nor plainly unrelated to it.
      const isBeside = successorsOf(history, refs.get(older.note.memory) ?? "").includes(
        refs.get(newer.note.memory) ?? "",
      );
      if (outdates || !isBeside)
        examples.push({ inputs: Float32Array.from(features), labels: [Number(outdates)], weight: 1 });
    }
  }
  return examples;
}

export const LINK_COLUMNS = [
  "Changes",
  "Marked",
  "Marks that are right",
  "Linked at all",
  "Links that are right",
];

/** In the order of `LINK_COLUMNS`. A change that was never a candidate counts as missed. */
export function measureLinks(subjects: { subject: Subject; examples: NetworkExample[] }[]): number[] {
  const pairs = subjects.flatMap(({ subject, examples }) =>
    examples.map(({ inputs, labels: [label = 0] }) => ({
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
