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

export function renderImport(receipt: FileReceipt): string {
  const { run, stored, duplicates, forgotten, conflicts, skipped, scopes } = receipt;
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
  return [
    `${parts.filter(Boolean).join("; ")}${describeForgotten(forgotten)}.`,
    ...rows,
    ...describeReading(receipt),
  ].join("\n");
}

/** Shows what was assumed about the files, so that a wrong guess is seen at once. */
function describeReading({ columns, undated, encodings }: FileReceipt): string[] {
  const taken = (field: string, names: string[]): string =>
    names.length > 0
      ? `${field} from ${names
          .slice(0, MOST_LISTED)
          .map((name) => `"${escapeControls(name)}"`)
          .join(" or ")}`
      : `no ${field}`;
  const lines = [
    columns.text.length > 0 &&
      `Took ${taken("text", columns.text)}, ${taken("speaker", columns.speaker)} and ${taken("time", columns.at)}.`,
    undated > 0 && `${counted(undated, "record")} had no date, so the time of the import is used.`,
    encodings.length > 0 && `Read as ${encodings.join(" and ")}. If letters look wrong, give --encoding.`,
  ];
  return lines.filter((line) => line !== false);
}

export function describeForgotten(count: number): string {
  return count > 0 ? `; ${grouped(count)} left out as forgotten (add --include-forgotten to bring back)` : "";
}
