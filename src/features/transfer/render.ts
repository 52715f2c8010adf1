import { counted, grouped } from "../../core/text/phrases.ts";
import { escapeControls } from "../../display/terminal.ts";
import type { FileReceipt } from "./import-file.ts";

const MOST_LISTED = 10;

export function leftOutOf({ conflicts, skipped }: FileReceipt): string[] {
  const all = [...conflicts, ...skipped];
  const listed = all
    .slice(0, MOST_LISTED)
    .map(({ place, position, reason }) => `${place ?? `Record ${position}`}: ${reason}`);
  return all.length > MOST_LISTED
    ? [...listed, `And ${grouped(all.length - MOST_LISTED)} more; --json lists all.`]
    : listed;
}

export function renderImport({
  run,
  stored,
  duplicates,
  forgotten,
  conflicts,
  skipped,
  scopes,
}: FileReceipt): string {
  const counts = Object.entries(scopes).map(([scope, count]) => ({ scope: escapeControls(scope), count }));
  const read = counts.reduce((sum, { count }) => sum + count, 0);
  const where = counts.length === 1 ? counts[0].scope : counted(counts.length, "scope");
  const parts = [
    run === null
      ? `Would import ${counted(read, "record")} into ${where}`
      : `Stored ${counted(stored, "memory", "memories")} in ${where}`,
    duplicates > 0 && `${grouped(duplicates)} already there`,
    conflicts.length > 0 && `${grouped(conflicts.length)} in conflict and left out`,
    skipped.length > 0 && `${grouped(skipped.length)} skipped`,
  ];
  const rows =
    counts.length > 1
      ? counts.slice(0, MOST_LISTED).map(({ scope, count }) => `${grouped(count).padStart(10)}  ${scope}`)
      : [];
  return [`${parts.filter(Boolean).join("; ")}${describeForgotten(forgotten)}.`, ...rows].join("\n");
}

export function describeForgotten(count: number): string {
  return count > 0 ? `; ${grouped(count)} left out as forgotten (add --include-forgotten to bring back)` : "";
}
