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
/** Half floats hold the codes exactly. `schema` is the one that pgvector is installed in. */
const asHalfvec = (schema: string, dimensions: number): string =>
  `CAST(bethink.components(code) AS ${schema}.halfvec(${dimensions}))`;
const PGVECTOR_SCHEMA =
  "SELECT CAST(CAST(extnamespace AS regnamespace) AS text) FROM pg_extension WHERE extname = 'vector'";

export function vectorIndexes(pool: Pool): VectorIndexes {
  async function of(scope: number): Promise<VectorSpace | undefined> {
    const schema = await pool.glance((connection) =>
      connection.value<string | undefined>(
        `SELECT (${PGVECTOR_SCHEMA}) FROM pg_index WHERE indexrelid = to_regclass(?) AND indisvalid`,
        indexName(scope),
      ),
    );
    return schema ? new IndexedSpace(pool, scope, schema) : undefined;
  }
  const drop = (scope: number): Promise<void> =>
    pool.once((connection) =>
      connection.exec(`DROP INDEX CONCURRENTLY IF EXISTS bethink.${indexName(scope)}`),
    );
  return {
    of,
    drop,
    async build(scope, dimensions) {
      if (await of(scope)) return;
      // A build that was cut off leaves an invalid index.
      await drop(scope);
      await pool.once(async (connection) => {
        await connection.exec("CREATE EXTENSION IF NOT EXISTS vector SCHEMA bethink");
        const schema = await connection.value<string>(PGVECTOR_SCHEMA);
        await connection.exec(`CREATE INDEX CONCURRENTLY ${indexName(scope)} ON bethink.vectors
          USING hnsw ((${asHalfvec(schema, dimensions)}) ${schema}.halfvec_cosine_ops) WHERE scope = ${scope}`);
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
  readonly #schema: string;

  constructor(pool: Pool, scope: number, schema: string) {
    this.#pool = pool;
    this.#scope = scope;
    this.#schema = schema;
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
    const schema = this.#schema;
    return this.#pool.read(async (connection) => {
      await connection.exec(`SET LOCAL hnsw.iterative_scan = relaxed_order;
        SET LOCAL hnsw.ef_search = ${Math.min(count, WIDEST_SEARCH)}`);
      return connection.rows(
        `SELECT passage, code FROM vectors WHERE scope = ${this.#scope}
         ORDER BY ${asHalfvec(schema, query.length)} OPERATOR(${schema}.<=>) CAST(? AS ${schema}.halfvec) LIMIT ?`,
        [`[${quantise(query)}]`, count],
      );
    });
  }

  #read(passages: number[]): Promise<CodeRow[]> {
    return this.#pool.glance((connection) =>
      connection.rows(
        `SELECT p.id AS passage, v.code FROM passages AS p ${connection.dialect.join("vectors", "v", "v.id = p.vector")}
         WHERE p.id = ANY(:passages) AND +p.scope = :scope`,
        { passages, scope: this.#scope },
      ),
    );
  }
}
