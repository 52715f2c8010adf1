/** Holds a claim to the rows, columns and list items that it names, so that a neighbour's value cannot support it. */
import type { Cell, Grid, Row } from "./grids.ts";
import { figuresIn } from "./numbers.ts";
import { countShared, hasAll, isFigure, termSet } from "./terms.ts";
import type { Evidence } from "./types.ts";

const CLAUSE_BREAK = /[,;] |\b(?:and|but|while|whereas|than|against|versus|compared)\b/;
/** A claim with one of these words rests on rows that it does not name. */
const COMPARES =
  /\b(?:\p{L}{2,}est(?<!\b(?:test|rest|request|manifest|digest|interest))|most|least|only|all|other|others|both|every|none)\b/iu;
const LONE_NO = /^(?:no|none|false|[✗✘❌])$/iu;
const LEAST_OF_NAME = 0.5;

export interface Focus {
  /** The sentences of the rows that the claim is about. */
  own: Evidence[];
  /** What the model reads in place of a sentence of a table or list. Empty for one that it must not see. */
  readings: Map<Evidence, string>;
  /** A figure that the claim gives to one row, though only another row or column has it. */
  misplaced?: { figure: string; cells: string };
}

interface Named {
  rows: Row[];
  /** The column that names them. */
  key: number;
}

/** `subject` is what the claim is about if it names no row itself. */
export function focusOn(claim: string, subject: string, grids: Grid[]): Focus {
  const focus: Focus = { own: [], readings: new Map() };
  const clauses = claim.split(CLAUSE_BREAK);
  for (const grid of grids) {
    // A list is passed over if the item that holds it is not read.
    if (focus.readings.get(grid.rows[0].sentences[0]) === "") continue;
    if (grid.isProse && clauses.length > 1) {
      focus.misplaced ??= findMisplaced(clauses, grid);
      continue;
    }
    const named = findNamed(claim, grid) ?? (grid.isProse ? undefined : findNamed(subject, grid));
    const shown = named && !COMPARES.test(claim) ? new Set(named.rows) : undefined;
    const columns = named && clauses.length === 1 ? findColumns(claim, grid, named) : undefined;
    for (const sentence of grid.head?.sentences ?? []) focus.readings.set(sentence, "");
    for (const row of grid.rows) {
      const isShown = shown?.has(row) ?? true;
      if (isShown && !grid.head) continue;
      for (const [place, sentence] of row.sentences.entries())
        focus.readings.set(sentence, isShown && place === 0 ? describe(grid, row, columns) : "");
    }
    focus.own.push(...(named?.rows ?? []).flatMap(({ sentences }) => sentences));
    if (!/\brespectively\b/.test(claim)) focus.misplaced ??= findMisplaced(clauses, grid);
  }
  return focus;
}

/** Finds the rows that a text names, by the first column that names some rows but not all. */
function findNamed(text: string, { head, rows }: Grid): Named | undefined {
  const terms = termSet(text);
  const byColumn = (key: number): Named => {
    const shares = rows.map(
      ({ cells }) => countShared(cells[key].terms, terms) / (cells[key].terms.size || 1),
    );
    const best = shares.reduce((most, share) => Math.max(most, share), LEAST_OF_NAME);
    // Half of "40 GB" is its unit, which names no row.
    const isNamed = ({ cells }: Row, place: number): boolean =>
      shares[place] === best && hasAll(terms, [...cells[key].terms].filter(isFigure));
    return { key, rows: rows.filter(isNamed) };
  };
  // In "level 7 needs 8 MiB", the word before the number tells which row is meant.
  const lowered = ` ${text.toLowerCase().replace(/[,.;:]?(\s|$)/g, " ")}`;
  const afterHead = head
    ? rows.filter(({ cells }) => lowered.includes(` ${head.cells[0].text} ${cells[0].text} `.toLowerCase()))
    : [];
  if (afterHead.length > 0) return { key: 0, rows: afterHead };
  const keys = (head?.cells.map((_, column) => column) ?? [0]).sort(
    (a, b) => Number(isNumeric(rows, a)) - Number(isNumeric(rows, b)),
  );
  return keys.map(byColumn).find((named) => named.rows.length > 0 && named.rows.length < rows.length);
}

function isNumeric(rows: Row[], column: number): boolean {
  return rows.filter(({ cells }) => /^\W*\d/.test(cells[column].text)).length > rows.length / 2;
}

/** The columns that a text names by their heads or units. Undefined if it gives more values than they hold. */
function findColumns(text: string, { head, rows }: Grid, { key, rows: own }: Named): number[] | undefined {
  if (!head) return undefined;
  const terms = termSet(text);
  const marks = head.cells.map(({ terms: heading }, column) => {
    const unit = [...rows[0].cells[column].terms].filter((term) =>
      rows.every(({ cells }) => cells[column].terms.has(term)),
    );
    return new Set([...heading, ...unit]);
  });
  const isTelling = (term: string): boolean =>
    terms.has(term) && marks.filter((each) => each.has(term)).length === 1;
  const named = marks.flatMap((each, column) => (column !== key && [...each].some(isTelling) ? column : []));
  const isGiven = (cell: Cell, column: number): boolean =>
    column !== key &&
    [...cell.terms].some(
      (term) => terms.has(term) && !marks[column].has(term) && !own[0].cells[key].terms.has(term),
    );
  const given = own[0].cells.filter(isGiven).length;
  // Values in words are often paraphrased, so only figures are held to their columns.
  const areFigures = named.every((column) => isNumeric(rows, column));
  return named.length > 0 && areFigures && given <= named.length ? [key, ...named] : undefined;
}

function findMisplaced(clauses: string[], grid: Grid): Focus["misplaced"] {
  for (const clause of clauses) {
    const named = findNamed(clause, grid);
    if (named?.rows.length !== 1 || (grid.head && named.key > 0 && isNumeric(grid.rows, named.key))) continue;
    const [row] = named.rows;
    const columns = findColumns(clause, grid, named);
    const has = (cells: Cell[], term: string): boolean => cells.some(({ terms }) => terms.has(term));
    const own = [
      ...row.cells.filter((_, column) => columns?.includes(column) ?? true),
      ...(grid.head?.cells ?? []),
    ];
    const terms = termSet(clause);
    if (!own.some((cell) => [...cell.terms].some(isFigure))) continue;
    // An item of prose is only known to be the claim's if no other shares more of its words.
    const sharedBy = ({ cells }: Row): number =>
      countShared(
        [...cells[1].terms].filter((term) => !isFigure(term)),
        terms,
      );
    if (grid.isProse && grid.rows.some((other) => sharedBy(other) > sharedBy(row))) continue;
    const figure = figuresIn(clause).find(
      ({ term, isRough }) => !isRough && !has(own, term) && grid.rows.some(({ cells }) => has(cells, term)),
    );
    if (figure) return { figure: figure.source, cells: describe(grid, row, columns) };
  }
  return undefined;
}

/** Writes a row as a sentence, with each cell beside its head. */
function describe({ head }: Grid, { cells }: Row, columns?: number[]): string {
  if (!head) return cells[1].text;
  const parts = cells.flatMap(({ text }, column) => {
    const heading = head.cells[column].text;
    if (!text || columns?.includes(column) === false) return [];
    // Models overlook a negation that stands alone.
    return LONE_NO.test(text) ? `there is no ${heading}` : `${heading && `${heading}: `}${text}`;
  });
  return `${parts.join("; ")}.`;
}
