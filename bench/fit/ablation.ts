import { GROUPS } from "../../src/recall/signals.ts";
import type { Case } from "./cases.ts";
import { FOLDS } from "./corpora.ts";
import { measure, type Train, type Trained } from "./ranking.ts";

type Group = keyof typeof GROUPS;

export function groupsIn(trained: Trained): Group[] {
  const groups = Object.keys(GROUPS) as Group[];
  return groups.filter((group) =>
    Object.keys(GROUPS[group]).some((name) =>
      Object.values(trained[FOLDS]).some((weights) => name in weights),
    ),
  );
}

/** A row for each group of signals: what changes when it is left out, and the rest are fitted again. */
export async function ablate(
  groups: Group[],
  cases: Case[],
  whole: Trained,
  train: Train,
): Promise<string[][]> {
  const before = await measure(cases, whole);
  const rows: string[][] = [];
  for (const group of groups) {
    console.error(`Leaving out ${group}`);
    const after = await measure(cases, train(Object.keys(GROUPS[group])));
    rows.push([group, ...after.map((figure, column) => signed(figure - before[column]))]);
  }
  return rows;
}

function signed(change: number): string {
  return change.toLocaleString("en", {
    minimumFractionDigits: 3,
    maximumFractionDigits: 3,
    signDisplay: "exceptZero",
  });
}
