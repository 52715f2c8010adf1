import type { Filter } from "../../core/memory.ts";
import { topicNumber } from "../facets.ts";
import type { NoteEntry, NoteIndex, NoteLink } from "../notes.ts";
import { cosine, unit } from "../quantise.ts";
import { horizonOf } from "../sayings.ts";
import type { Near } from "../search.ts";
import { LAST_SAID_BEFORE_HORIZON, passes } from "./conditions.ts";
import type { Engine } from "./engine.ts";
import type { Matrices, Space } from "./matrices.ts";
import type { NoteDetails } from "./note-writer.ts";
import type { SelectedScope } from "./selections.ts";

const ALL_NOTES = { only: false, passages: new Set<number>() };
/** Notes are found first and filtered afterwards, so each further try asks for this many times more. */
const WIDENING = 8;
const WINDOW_ROWS = 8_192;

type NoteColumns = [
  note: number,
  memory: number,
  passage: number,
  start: number,
  end: number,
  priority: number,
  time: number,
  details: string,
];

export interface NoteSearch {
  engine: Engine;
  matrices: Matrices;
  scopes: SelectedScope[];
  filter: Filter;
  allows(passage: number): boolean;
}

export class SqlNoteIndex implements NoteIndex {
  readonly #search: NoteSearch;
  #loaded: Promise<Space[]> | undefined;

  constructor(search: NoteSearch) {
    this.#search = search;
  }

  async inMemories(memories: number[]): Promise<NoteEntry[]> {
    if (memories.length === 0) return [];
    const entries = await this.#entries("memory", memories);
    return entries.sort((a, b) => a.memory - b.memory || a.start - b.start);
  }

  nearest(vector: Float32Array, limit: number): Promise<NoteEntry[]> {
    return this.#closest(limit, (matrix, asked) => matrix.nearest(unit(vector), asked, ALL_NOTES));
  }

  nearestAround(note: number | undefined, vector: Float32Array, limit: number): Promise<NoteEntry[]> {
    return this.#closest(limit, (matrix, asked) =>
      matrix.nearestAround(note, WINDOW_ROWS, unit(vector), asked),
    );
  }

  async #closest(limit: number, find: (matrix: Space, asked: number) => Near[]): Promise<NoteEntry[]> {
    const matrices = await this.#matrices();
    return this.#findUntilEnough(limit, async (asked) =>
      matrices
        .flatMap((matrix) => find(matrix, asked))
        .sort((a, b) => b.similarity - a.similarity || b.passage - a.passage)
        .slice(0, asked)
        .map(({ passage: note }) => note),
    );
  }

  async onTopics(topics: string[], limit: number): Promise<NoteEntry[]> {
    if (topics.length === 0) return [];
    const ids = await this.#search.engine.glance(async (sql) => {
      const found: number[] = [];
      for (const { id } of this.#search.scopes) {
        for (const topic of topics) {
          const newest = "SELECT id FROM notes WHERE scope = ? AND topic = ? ORDER BY memory DESC LIMIT ?";
          found.push(...(await sql.values<number>(newest, id, topicNumber(topic), limit)));
        }
      }
      return found;
    });
    return this.#allowedEntries(ids);
  }

  byPriority(limit: number): Promise<NoteEntry[]> {
    return this.#findUntilEnough(limit, (asked) =>
      this.#search.engine.glance(async (sql) => {
        const found: { id: number; priority: number; memory: number }[] = [];
        for (const { id } of this.#search.scopes) {
          const best =
            "SELECT id, priority, memory FROM notes WHERE scope = ? ORDER BY priority DESC, memory DESC LIMIT ?";
          found.push(...(await sql.rows<(typeof found)[number]>(best, id, asked)));
        }
        return found
          .sort((a, b) => b.priority - a.priority || b.memory - a.memory || a.id - b.id)
          .slice(0, asked)
          .map(({ id }) => id);
      }),
    );
  }

  async vectors(notes: number[]): Promise<(Float32Array | undefined)[]> {
    return (await this.#codes(notes)).map((code) => code && unit(code));
  }

  async similarities(vector: Float32Array, notes: number[]): Promise<Float32Array> {
    const query = unit(vector);
    const codes = await this.#codes(notes);
    return new Float32Array(codes.map((code) => (code ? cosine(query, code, 0) : Number.NaN)));
  }

  async successors(notes: number[]): Promise<(NoteLink & { successor: NoteEntry })[]> {
    if (notes.length === 0) return [];
    const { engine, filter } = this.#search;
    const links = await engine.glance((sql) =>
      sql.rows<NoteLink>(
        `SELECT older, newer, probability FROM links WHERE older ${sql.dialect.inList("?")}`,
        sql.dialect.list(notes),
      ),
    );
    if (links.length === 0) return [];
    const newerNotes = links.map(({ newer }) => newer);
    const current = await this.#entries("id", newerNotes, { now: filter.now, asOf: filter.asOf });
    const entries = new Map(current.map((entry) => [entry.note, entry]));
    return links.flatMap((link) => {
      const successor = entries.get(link.newer);
      return successor ? [{ ...link, successor }] : [];
    });
  }

  /** The first `limit` notes that pass the filter, of those that `find` gives in order. */
  async #findUntilEnough(limit: number, find: (asked: number) => Promise<number[]>): Promise<NoteEntry[]> {
    for (let asked = limit + WIDENING; ; asked *= WIDENING) {
      const ids = await find(asked);
      const entries = await this.#allowedEntries(ids);
      const isEnough = entries.length >= limit || ids.length < asked || asked > limit * WIDENING ** 2;
      if (isEnough) return entries.slice(0, limit);
    }
  }

  /** The entries of the notes that pass the filter, in the order of `ids`. */
  async #allowedEntries(ids: number[]): Promise<NoteEntry[]> {
    if (ids.length === 0) return [];
    const entries = await this.#entries("id", ids);
    const byId = new Map(entries.map((entry) => [entry.note, entry]));
    return ids.flatMap((id) => byId.get(id) ?? []).filter(({ passage }) => this.#search.allows(passage));
  }

  /** The notes whose `column` is in `ids`. With a filter, their memories must pass it and precede the horizon. */
  async #entries(column: "id" | "memory", ids: number[], filter?: Filter): Promise<NoteEntry[]> {
    const horizon = Math.min(horizonOf(this.#search.filter), Number.MAX_SAFE_INTEGER);
    const rows = await this.#search.engine.glance((sql) => {
      const { dialect } = sql;
      const passing = filter && passes(dialect, filter, [], "few");
      return sql.json<NoteColumns[]>(
        `SELECT ${dialect.jsonAggregate}(${dialect.jsonArray}(n.id, n.memory, p.id, n.start, n.end, n.priority,
           coalesce(${LAST_SAID_BEFORE_HORIZON}, m.time), b.details))
         FROM notes AS n ${dialect.join("memories", "m", "m.key = n.memory")}
           ${dialect.join("bodies", "b", "b.id = n.id")}
           ${dialect.join("passages", "p", "p.memory = n.memory AND p.start <= n.start AND n.start < p.end")}
         WHERE n.${column} ${dialect.inList(":ids")} ${passing ? `AND ${passing.clause} AND m.first_time < :horizon` : ""}`,
        { ...passing?.parameters, ids: dialect.list(ids), horizon },
      );
    });
    return rows.map(([note, memory, passage, start, end, priority, time, details]) =>
      Object.assign(JSON.parse(details) as NoteDetails, {
        note,
        memory,
        passage,
        start,
        end,
        priority,
        time,
      }),
    );
  }

  async #codes(notes: number[]): Promise<(Int8Array | undefined)[]> {
    const found = await Promise.all((await this.#matrices()).map((matrix) => matrix.codes(notes)));
    return notes.map((_, place) => found.find((codes) => codes[place])?.[place]);
  }

  #matrices(): Promise<Space[]> {
    this.#loaded ??= Promise.all(this.#search.scopes.map(({ id }) => this.#search.matrices.of(id, "notes")));
    return this.#loaded;
  }
}
