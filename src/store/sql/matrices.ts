import { Matrix } from "../matrix.ts";
import { signed } from "../quantise.ts";
import { Recent } from "../recent.ts";
import type { VectorSpace } from "../search.ts";
import type { Dialect } from "./dialect.ts";
import type { Engine, Sql } from "./engine.ts";
import { readEmbedder } from "./vectors.ts";

const CACHE_BYTES = 512 * 2 ** 20;
const ROWS_PER_READ = 4096;

/**
 * Where each kind of vector is stored. `order` is a column that grows with each added vector. A note's code
 * is in its body, in hexadecimal.
 */
const TABLES = {
  passages: {
    order: "vector",
    join: (dialect: Dialect): string => dialect.join("vectors", "v", "v.id = t.vector"),
    code: "v.code",
    codes: (dialect: Dialect): string => `CAST(string_agg(code, '') AS ${dialect.bytesType})`,
  },
  notes: {
    order: "id",
    join: (dialect: Dialect): string => dialect.join("bodies", "b", "b.id = t.id AND b.text != ''"),
    code: "b.text",
    codes: (): string => "unhex(string_agg(code, ''))",
  },
};

type Table = keyof typeof TABLES;

export type Space = Pick<VectorSpace, "codes"> & Pick<Matrix, "nearest" | "nearestAround">;

interface Cached {
  matrix: Matrix;
  generation: number;
  /** The `order` of the last vector read. Vectors are only appended, so those after it are the new ones. */
  last: number;
}

/** The vectors of recently searched scopes, brought up to date with every process's writes at each use. */
export class Matrices {
  readonly #engine: Engine;
  readonly #newest: number | undefined;
  readonly #cache = new Recent<string, Cached>(CACHE_BYTES);

  /** With `newest`, only that many of a scope's vectors are searched. An older one is read when it is asked for. */
  constructor(engine: Engine, newest?: number) {
    this.#engine = engine;
    this.#newest = newest;
  }

  /** A scope's vectors. Those of notes may include replaced notes, so callers must look up each result. */
  async of(scope: number, table: Table): Promise<Space> {
    const matrix = await this.#engine.glance((sql) => this.#update(sql, scope, table));
    if (this.#newest === undefined) return matrix;
    return {
      nearest: matrix.nearest.bind(matrix),
      nearestAround: matrix.nearestAround.bind(matrix),
      codes: async (ids) => {
        const missing = ids.filter((id) => !matrix.codes([id])[0]);
        await this.#engine.glance((sql) => {
          const named = `+t.scope = :scope AND t.id ${sql.dialect.inList(":missing")}`;
          return appendVectors(sql, table, named, { scope, missing: sql.dialect.list(missing) }, matrix);
        });
        return matrix.codes(ids);
      },
    };
  }

  async #update(sql: Sql, scope: number, table: Table): Promise<Matrix> {
    const { order } = TABLES[table];
    const { incarnation, generation, last } = (await sql.row<
      Omit<Cached, "matrix"> & { incarnation: string }
    >(
      `SELECT ${sql.dialect.incarnation} AS incarnation, generation,
         (SELECT coalesce(max(${order}), 0) FROM ${table} WHERE scope = :scope) AS last
       FROM scopes WHERE id = :scope`,
      { scope },
    )) ?? { incarnation: "", generation: 0, last: 0 };
    const page = `t.scope = :scope AND t.${order} > :after AND t.${order} <= :last ORDER BY t.${order} LIMIT ${ROWS_PER_READ}`;
    const cached = await this.#cache.update(`${incarnation} ${table} ${scope}`, async (old) => {
      const isCurrent = old && old.generation >= generation && old.matrix.bytes > 0;
      const value = isCurrent ? old : { ...(await this.#createEmpty(sql, scope, table)), generation };
      while (value.last < last) {
        value.last =
          (await appendVectors(sql, table, page, { scope, after: value.last, last }, value.matrix)) ?? last;
      }
      return { value, size: value.matrix.bytes };
    });
    return cached.matrix;
  }

  async #createEmpty(sql: Sql, scope: number, table: Table): Promise<Omit<Cached, "generation">> {
    const { order } = TABLES[table];
    const tooOld = `SELECT ${order} FROM ${table} WHERE scope = ? AND ${order} > 0 ORDER BY ${order} DESC LIMIT 1 OFFSET ?`;
    const last = this.#newest && (await sql.value<number | undefined>(tooOld, scope, this.#newest));
    return { matrix: new Matrix((await readEmbedder(sql, scope))?.dimensions ?? 0), last: last ?? 0 };
  }
}

/**
 * Appends the vectors that a condition picks, and resolves to the highest `order` among them. Their codes come as one
 * value, because a buffer for each would take five times as long.
 */
async function appendVectors(
  sql: Sql,
  table: Table,
  condition: string,
  parameters: object,
  matrix: Matrix,
): Promise<number | undefined> {
  const { order, join, code, codes } = TABLES[table];
  const { dialect } = sql;
  const found = await sql.row<{ ids: string; codes: Uint8Array; last: number }>(
    `SELECT ${dialect.jsonAggregate}(id) AS ids, ${codes(dialect)} AS codes, max(place) AS last
     FROM (SELECT t.id, t.${order} AS place, ${code} AS code FROM ${table} AS t ${join(dialect)}
       WHERE ${condition}) AS page
     HAVING count(*) > 0`,
    parameters,
  );
  if (found === undefined) return undefined;
  const { dimensions } = matrix;
  const bytes = signed(found.codes);
  for (const [row, id] of (JSON.parse(found.ids) as number[]).entries()) {
    matrix.append(id, bytes.subarray(row * dimensions, (row + 1) * dimensions));
  }
  return found.last;
}
