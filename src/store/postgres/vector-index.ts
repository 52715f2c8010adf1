/**
 * pgvector's HNSW index, for a scope too large to scan in each server's memory. Each index holds one scope and
 * nothing else, so no other scope's vectors can crowd out its results.
 */
import { Matrix } from "../matrix.ts";
import { cosine, quantise, signed } from "../quantise.ts";
import type { Near, Selection, VectorSpace } from "../search.ts";
import type { VectorIndexes } from "../sql/engine.ts";
import type { Pool } from "./pool.ts";

/** If a filter allows at most this many passages, they are searched exactly, without the index. */
const EXACT_SEARCH_LIMIT = 5_000;
/** pgvector's own bounds on `hnsw.ef_search` and, by default, on the rows that one scan visits. */
const WIDEST_SEARCH = 1_000;
const LONGEST_SCAN = 20_000;
const ALL_PASSAGES: Selection = { only: false, passages: new Set() };

const indexName = (scope: number): string => `vectors_of_${scope}`;
/** Half floats hold the codes exactly. */
const asHalfvec = (dimensions: number): string => `CAST(components(code) AS halfvec(${dimensions}))`;

export function vectorIndexes(pool: Pool): VectorIndexes {
  const exists = (scope: number): Promise<boolean | undefined> =>
    pool.use((connection) =>
      connection.value("SELECT indisvalid FROM pg_index WHERE indexrelid = to_regclass(?)", indexName(scope)),
    );
  return {
    of: async (scope) => ((await exists(scope)) ? new IndexedSpace(pool, scope) : undefined),
    async build(scope, dimensions) {
      if (await exists(scope)) return;
      await pool.once(async (connection) => {
        await connection.exec("CREATE EXTENSION IF NOT EXISTS vector");
        // A build that was cut off leaves an invalid index.
        await connection.exec(`DROP INDEX CONCURRENTLY IF EXISTS ${indexName(scope)}`);
        await connection.exec(`CREATE INDEX CONCURRENTLY ${indexName(scope)} ON vectors
          USING hnsw ((${asHalfvec(dimensions)}) halfvec_cosine_ops) WHERE scope = ${scope}`);
      });
    },
  };
}

interface CodeRow {
  passage: number;
  code: Buffer;
}

class IndexedSpace implements VectorSpace {
  readonly #pool: Pool;
  readonly #scope: number;

  constructor(pool: Pool, scope: number) {
    this.#pool = pool;
    this.#scope = scope;
  }

  async nearest(query: Float32Array, limit: number, { only, passages }: Selection): Promise<Near[]> {
    let near: Near[] = [];
    for (
      let asked = 2 * limit;
      !only || passages.size > EXACT_SEARCH_LIMIT;
      asked = Math.min(8 * asked, LONGEST_SCAN)
    ) {
      const found = await this.#scan(query, asked);
      near = found
        .filter(({ passage }) => passages.has(passage) === only)
        .map(({ passage, code }) => ({ passage, similarity: cosine(query, signed(code), 0) }));
      if (near.length >= limit || found.length < asked || asked === LONGEST_SCAN) break;
    }
    if (near.length >= limit || !only) return near;
    const allowed = new Matrix(query.length);
    for (const { passage, code } of await this.#read([...passages])) allowed.append(passage, signed(code));
    return allowed.nearest(query, limit, ALL_PASSAGES);
  }

  async codes(passages: number[]): Promise<(Int8Array | undefined)[]> {
    const found = new Map((await this.#read(passages)).map(({ passage, code }) => [passage, signed(code)]));
    return passages.map((passage) => found.get(passage));
  }

  #scan(query: Float32Array, count: number): Promise<CodeRow[]> {
    return this.#pool.read(async (connection) => {
      await connection.exec(`SET LOCAL hnsw.iterative_scan = relaxed_order;
        SET LOCAL hnsw.ef_search = ${Math.min(count, WIDEST_SEARCH)}`);
      return connection.rows(
        `SELECT passage, code FROM vectors WHERE scope = ${this.#scope}
         ORDER BY ${asHalfvec(query.length)} <=> CAST(? AS halfvec) LIMIT ?`,
        [`[${quantise(query)}]`, count],
      );
    });
  }

  #read(passages: number[]): Promise<CodeRow[]> {
    return this.#pool.use((connection) =>
      connection.rows(
        `SELECT p.id AS passage, v.code FROM passages AS p ${connection.dialect.join("vectors", "v", "v.id = p.vector")}
         WHERE p.id = ANY(:passages) AND +p.scope = :scope`,
        { passages, scope: this.#scope },
      ),
    );
  }
}
