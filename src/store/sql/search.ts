import type { Filter, Memory } from "../../core/memory.ts";
import { termToken } from "../facets.ts";
import type { NoteIndex } from "../notes.ts";
import { cosine, signed, unit } from "../quantise.ts";
import { horizonOf, seenBefore } from "../sayings.ts";
import type { IndexEntry, Near, Postings, SearchIndex, VectorSpace } from "../search.ts";
import type { Engine, Sql } from "./engine.ts";
import { entriesAround, entriesOfMemories, latestEntries, readEntries } from "./entries.ts";
import { LENGTHS } from "./keywords.ts";
import type { Matrices } from "./matrices.ts";
import { SqlNoteIndex } from "./note-index.ts";
import { type MemoryRow, memoryOf, selectMemories } from "./rows.ts";
import type { SelectedScope } from "./selections.ts";

export class SqlSearch implements SearchIndex {
  readonly statistics = { passages: 0, terms: 0 };
  readonly languages: string[];
  readonly notes: NoteIndex;
  readonly #engine: Engine;
  readonly #matrices: Matrices;
  readonly #scopes: SelectedScope[];
  readonly #horizon: number;
  #loaded: Promise<VectorSpace[]> | undefined;

  constructor(engine: Engine, matrices: Matrices, scopes: SelectedScope[], filter: Filter) {
    this.#engine = engine;
    this.#matrices = matrices;
    this.#scopes = scopes;
    this.#horizon = horizonOf(filter);
    this.languages = [...new Set(scopes.flatMap(({ languages }) => languages?.split(" ") ?? []))];
    this.notes = new SqlNoteIndex({
      engine,
      matrices,
      scopes,
      filter,
      allows: (passage) => this.allows(passage),
    });
    for (const { passages, terms } of scopes) {
      this.statistics.passages += passages;
      this.statistics.terms += terms;
    }
  }

  /** All the selections share one value of `only`, and each lists passages of its own scope alone. */
  allows(passage: number): boolean {
    for (const { selection } of this.#scopes) if (selection.passages.has(passage)) return selection.only;
    return !this.#scopes[0].selection.only;
  }

  async postings(terms: string[]): Promise<Postings[]> {
    const scopes = this.#scopes;
    const tokens = terms.flatMap((term) => scopes.map(({ id }) => termToken(id, term)));
    const lists =
      tokens.length === 0 ? [] : await this.#engine.glance((sql) => sql.keywords.occurrences(tokens));
    return terms.map(() => this.#mergePostings(lists.splice(0, scopes.length)));
  }

  #mergePostings([first = [], ...others]: number[][]): Postings {
    const occurrences = others.length === 0 ? first : first.concat(...others).sort((a, b) => a - b);
    const postings: Postings = { frequency: 0, passages: [], counts: [], lengths: [] };
    for (let start = 0, end = 0; start < occurrences.length; start = end) {
      const row = occurrences[start];
      while (occurrences[end] === row) end++;
      const passage = Math.floor(row / LENGTHS);
      postings.frequency++;
      if (!this.allows(passage)) continue;
      postings.passages.push(passage);
      postings.counts.push(end - start);
      postings.lengths.push(row - passage * LENGTHS);
    }
    return postings;
  }

  async nearest(vector: Float32Array, limit: number): Promise<Near[]> {
    const query = unit(vector);
    const spaces = await this.#load();
    const found = spaces.map((space, place) => space.nearest(query, limit, this.#scopes[place].selection));
    return (await Promise.all(found))
      .flat()
      .sort((a, b) => b.similarity - a.similarity || b.passage - a.passage)
      .slice(0, limit);
  }

  async similarities(vector: Float32Array, passages: number[]): Promise<Float32Array> {
    const query = unit(vector);
    const codes = await this.#codes(passages);
    return new Float32Array(codes.map((code) => (code ? cosine(query, code, 0) : Number.NaN)));
  }

  async vectors(passages: number[]): Promise<(Float32Array | undefined)[]> {
    const rows = await this.#engine.glance((sql) =>
      sql.rows<{ id: number; code: Uint8Array }>(
        `SELECT p.id, v.code FROM passages AS p ${sql.dialect.join("vectors", "v", "v.id = p.vector")}
         WHERE p.id ${sql.dialect.inList("?")}`,
        sql.dialect.list(passages),
      ),
    );
    const found = new Map(rows.map(({ id, code }) => [id, unit(signed(code))]));
    return passages.map((passage) => found.get(passage));
  }

  async #codes(passages: number[]): Promise<(Int8Array | undefined)[]> {
    const found = await Promise.all((await this.#load()).map((space) => space.codes(passages)));
    return passages.map((_, place) => found.find((codes) => codes[place])?.[place]);
  }

  async loadVectors(): Promise<void> {
    await Promise.all([this.#load(), ...this.#scopes.map(({ id }) => this.#matrices.of(id, "notes"))]);
  }

  #load(): Promise<VectorSpace[]> {
    this.#loaded ??= Promise.all(
      this.#scopes.map(
        async ({ id }) => (await this.#engine.vectorIndexes?.of(id)) ?? this.#matrices.of(id, "passages"),
      ),
    );
    return this.#loaded;
  }

  entries(passages: number[]): Promise<IndexEntry[]> {
    return this.#engine.glance(async (sql) => this.#redate(sql, await readEntries(sql, passages)));
  }

  async around(passages: number[], radius: number): Promise<IndexEntry[]> {
    const entries = await this.#engine.glance(async (sql) =>
      this.#redate(sql, await entriesAround(sql, passages, radius)),
    );
    return entries.filter(({ passage }) => this.allows(passage));
  }

  entriesOfMemories(keys: number[]): Promise<IndexEntry[]> {
    return this.#engine.glance(async (sql) => this.#redate(sql, await entriesOfMemories(sql, keys)));
  }

  keys(ids: string[]): Promise<number[]> {
    return this.#engine.glance((sql) =>
      sql.values(
        `SELECT key FROM memories
         WHERE scope ${sql.dialect.inList("?")} AND id ${sql.dialect.inList("?")}`,
        sql.dialect.list(this.#scopes.map(({ id }) => id)),
        sql.dialect.list(ids),
      ),
    );
  }

  async latest(before: number, limit: number): Promise<IndexEntry[]> {
    const entries = await this.#engine.glance(async (sql) => {
      const found: IndexEntry[] = [];
      for (const { id } of this.#scopes)
        found.push(...(await latestEntries(sql, id, Math.min(before, this.#horizon), limit)));
      return found;
    });
    return entries.filter(({ passage }) => this.allows(passage));
  }

  /**
   * Gives each memory that was repeated after the horizon the last time that it was said before the horizon.
   */
  async #redate(sql: Sql, entries: IndexEntry[]): Promise<IndexEntry[]> {
    const lastSaid = "SELECT at, time FROM repeats WHERE memory = ? AND time < ? ORDER BY time DESC LIMIT 1";
    for (const entry of entries) {
      if (entry.time >= this.#horizon)
        Object.assign(entry, await sql.row(lastSaid, entry.memory, this.#horizon));
    }
    return entries;
  }

  async sources(keys: number[]): Promise<{ derived: number; passage: number }[]> {
    const links = await this.#engine.glance((sql) =>
      sql.rows<{ derived: number; passage: number }>(
        `SELECT d.derived, p.id AS passage FROM derivations AS d ${sql.dialect.join("passages", "p", "p.memory = d.source")}
         WHERE d.derived ${sql.dialect.inList("?")} AND (d.start IS NULL OR (p.start < d.end AND p.end > d.start))`,
        sql.dialect.list(keys),
      ),
    );
    return links.filter(({ passage }) => this.allows(passage));
  }

  memories(keys: number[]): Promise<Map<number, Memory>> {
    return this.#engine.glance(async (sql) => {
      const rows = await sql.rows<MemoryRow>(
        `${selectMemories(sql.dialect)} WHERE m.key ${sql.dialect.inList("?")}`,
        sql.dialect.list(keys),
      );
      return new Map(rows.map((row) => [row.key, seenBefore(memoryOf(row), this.#horizon)]));
    });
  }
}
