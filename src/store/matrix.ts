import { cosine } from "./quantise.ts";
import { scan } from "./scan.ts";
import type { Near, Selection, VectorSpace } from "./search.ts";

/** Codes are held in blocks, so that growing never copies more than one. */
const BLOCK_ROWS = 65_536;
/** The scan rounds the query too, so it is asked for a few more rows than are kept. */
const SPARE_ROWS = 10;
/**
 * If a filter allows less than this share of the rows, the allowed rows are copied out and searched alone.
 */
const SPARSE_SHARE = 1 / 8;

/** The quantised vectors of one scope, in memory. */
export class Matrix implements VectorSpace {
  readonly dimensions: number;
  readonly #blocks: Int8Array[] = [];
  readonly #passages: number[] = [];
  readonly #rows = new Map<number, number>();

  constructor(dimensions: number) {
    this.dimensions = dimensions;
  }

  get bytes(): number {
    return this.#passages.length * this.dimensions;
  }

  append(passage: number, code: Int8Array): void {
    const row = this.#passages.length;
    const index = Math.floor(row / BLOCK_ROWS);
    const offset = (row % BLOCK_ROWS) * this.dimensions;
    const block = this.#blocks[index] ?? new Int8Array();
    if (offset === block.length) {
      const rows = index > 0 ? BLOCK_ROWS : Math.max(16, row * 4);
      this.#blocks[index] = new Int8Array(rows * this.dimensions);
      this.#blocks[index].set(block);
    }
    this.#blocks[index].set(code, offset);
    this.#passages.push(passage);
    this.#rows.set(passage, row);
  }

  codes(passages: number[]): (Int8Array | undefined)[] {
    return passages.map((passage) => this.#code(passage));
  }

  #code(passage: number): Int8Array | undefined {
    const row = this.#rows.get(passage);
    if (row === undefined) return undefined;
    const offset = (row % BLOCK_ROWS) * this.dimensions;
    return this.#blocks[Math.floor(row / BLOCK_ROWS)].subarray(offset, offset + this.dimensions);
  }

  nearest(query: Float32Array, limit: number, selection: Selection): Near[] {
    if (query.length !== this.dimensions) return [];
    const wanted = limit + SPARE_ROWS;
    const listedShare = Math.min(selection.passages.size / this.#passages.length, 1);
    const allowedShare = selection.only ? listedShare : 1 - listedShare;
    if (selection.only && allowedShare < SPARSE_SHARE)
      return this.#nearestAmong(selection.passages, query, limit);
    const allows = (passage: number): boolean => selection.passages.has(passage) === selection.only;
    return this.#blocks.flatMap((block, index) => {
      const first = index * BLOCK_ROWS;
      const size = Math.min(BLOCK_ROWS, this.#passages.length - first);
      const codes = block.subarray(0, size * this.dimensions);
      // A second scan costs far more than a longer first one, so over-fetch by the square of the allowed
      // share.
      for (let asked = Math.ceil(wanted / Math.max(allowedShare, SPARSE_SHARE) ** 2); ; asked *= 8) {
        const rows = scan(query, codes, asked).filter((row) => allows(this.#passages[first + row]));
        if (rows.length >= limit || asked >= size) {
          return rows
            .slice(0, wanted)
            .map((row) => ({ passage: this.#passages[first + row], similarity: cosine(query, codes, row) }));
        }
        // Allowed rows are often clustered, so this block may hold few of them.
        const allowedInBlock = this.#passages.slice(first, first + size).filter(allows);
        if (allowedInBlock.length < size * SPARSE_SHARE)
          return this.#nearestAmong(allowedInBlock, query, limit);
      }
    });
  }

  /**
   * Searches only a window of `rows` rows around a passage's row, or else the last rows, so the time does not
   * grow with the matrix.
   */
  nearestAround(passage: number | undefined, rows: number, query: Float32Array, limit: number): Near[] {
    if (query.length !== this.dimensions) return [];
    const size = this.#passages.length;
    const centre = this.#rows.get(passage ?? -1) ?? size;
    const start = Math.max(Math.min(centre - rows / 2, size - rows), 0);
    return this.#blocks.flatMap((block, index) => {
      const first = Math.max(start, index * BLOCK_ROWS);
      const count = Math.min(start + rows, size, (index + 1) * BLOCK_ROWS) - first;
      if (count <= 0) return [];
      const offset = (first % BLOCK_ROWS) * this.dimensions;
      const codes = block.subarray(offset, offset + count * this.dimensions);
      return scan(query, codes, limit + SPARE_ROWS).map((row) => ({
        passage: this.#passages[first + row],
        similarity: cosine(query, codes, row),
      }));
    });
  }

  /** Copying out a few allowed rows is quicker than searching past the many that are not. */
  #nearestAmong(passages: Iterable<number>, query: Float32Array, limit: number): Near[] {
    const subset = new Matrix(this.dimensions);
    for (const passage of passages) {
      const code = this.#code(passage);
      if (code) subset.append(passage, code);
    }
    return subset.nearest(query, limit, { only: false, passages: new Set() });
  }
}
