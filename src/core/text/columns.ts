/**
 * Formats rows as aligned columns. The first `labels` columns are left-aligned, and the rest right-aligned.
 */
export function columns(rows: string[][], labels = Infinity): string[] {
  const widths = rows[0].map((_, column) =>
    rows.reduce((most, row) => Math.max(most, row[column].length), 0),
  );
  const padded = (cell: string, column: number): string =>
    column < labels ? cell.padEnd(widths[column]) : cell.padStart(widths[column]);
  return rows.map((row) => row.map(padded).join("  ").replaceAll("\n", " ").trimEnd());
}
