import { BethinkError } from "../../core/errors.ts";
import { nameOf, sameEmbedder } from "../../models/embedder.ts";
import type { EmbedderIdentity, ScopeProfile, Unembedded, Vectors } from "../database.ts";
import { quantise } from "../quantise.ts";
import { enqueueAll } from "./backlog.ts";
import type { Dialect } from "./dialect.ts";
import type { Engine, Sql } from "./engine.ts";
import { dropNotes } from "./note-writer.ts";
import type { Details } from "./rows.ts";

const unembedded = (dialect: Dialect): string =>
  `scopes AS s ${dialect.join("passages", "p", "p.scope = s.id AND p.vector IS NULL")}`;

export class SqlVectors implements Vectors {
  readonly #engine: Engine;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  embedder(): Promise<EmbedderIdentity | undefined> {
    return this.#engine.glance((sql) => readEmbedder(sql));
  }

  async profiles(scopes: string[] | undefined): Promise<ScopeProfile[]> {
    const rows = await this.#engine.glance((sql) =>
      sql.rows<Omit<ScopeProfile, "embedder"> & { embedder: string | null }>(
        `SELECT name, embedder, passages, terms,
           (SELECT CAST(coalesce(sum(terms), 0) AS BIGINT) FROM languages WHERE scope = s.id) AS "foreignTerms"
         FROM scopes AS s WHERE ${scopeCondition(sql.dialect, scopes)}`,
        { scopes: sql.dialect.list(scopes ?? []) },
      ),
    );
    return rows.map((row) => ({
      ...row,
      embedder: row.embedder === null ? undefined : JSON.parse(row.embedder),
    }));
  }

  async adopt(embedder: EmbedderIdentity): Promise<void> {
    if (sameEmbedder(await this.embedder(), embedder)) return;
    await this.#engine.write("all", async (sql) => {
      if (sameEmbedder(await readEmbedder(sql), embedder)) return;
      await sql.dropAllVectors();
      await sql.run("UPDATE passages SET vector = NULL WHERE vector IS NOT NULL");
      await sql.run("UPDATE scopes SET generation = generation + 1, embedder = NULL");
      await dropNoteVectors(sql);
      await sql.run("DELETE FROM state WHERE name = 'embedder'");
      await adoptIfFirst(sql, embedder);
    });
  }

  async adoptInScope(name: string, embedder: EmbedderIdentity | undefined): Promise<void> {
    const wanted = embedder ? serialiseEmbedder(embedder) : null;
    await this.#dropUnfitIndex(name, embedder);
    await this.#engine.write([name], async (sql) => {
      const scope = await sql.row<{ id: number; embedder: string | null }>(
        "SELECT id, embedder FROM scopes WHERE name = ?",
        name,
      );
      if (!scope || scope.embedder === wanted) return;
      const embedded = "passages WHERE scope = ? AND vector IS NOT NULL";
      for (const vector of await sql.values<number>(`SELECT vector FROM ${embedded}`, scope.id)) {
        await sql.dropVector(vector);
      }
      await sql.run("UPDATE passages SET vector = NULL WHERE scope = ? AND vector IS NOT NULL", scope.id);
      await sql.run(
        "UPDATE scopes SET generation = generation + 1, embedder = ? WHERE id = ?",
        wanted,
        scope.id,
      );
      await dropNoteVectors(sql, scope.id);
    });
  }

  /** An index is built for a fixed number of dimensions, and would refuse vectors with any other. */
  async #dropUnfitIndex(name: string, embedder: EmbedderIdentity | undefined): Promise<void> {
    const { vectorIndexes, glance } = this.#engine;
    if (!vectorIndexes) return;
    const id = await glance((sql) => findScope(sql, name));
    const [before, after] = [
      await glance((sql) => readEmbedder(sql, id)),
      embedder ?? (await this.embedder()),
    ];
    if (id && before?.dimensions !== after?.dimensions) await vectorIndexes.drop(id);
  }

  async index(scope: string): Promise<void> {
    const { vectorIndexes, glance } = this.#engine;
    if (!vectorIndexes) throw new BethinkError("invalid", "Only a store on Postgres has vector indexes.");
    const id = await glance((sql) => findScope(sql, scope));
    const embedder = await glance((sql) => readEmbedder(sql, id));
    if (!id || !embedder)
      throw new BethinkError("not_found", `The scope ${JSON.stringify(scope)} has no vectors.`);
    await vectorIndexes.build(id, embedder.dimensions);
  }

  missing(scope: string, limit: number): Promise<Unembedded[]> {
    return this.#engine.glance(async (sql) => {
      const passages = await sql.rows<{ passage: number; key: number; start: number; end: number }>(
        `SELECT p.id AS passage, p.memory AS key, p.start, p.end FROM ${unembedded(sql.dialect)} WHERE s.name = :scope LIMIT :limit`,
        { scope, limit },
      );
      const bodies = await sql.rows<{ id: number; text: string; details: string }>(
        `SELECT id, text, details FROM bodies WHERE id ${sql.dialect.inList("?")}`,
        sql.dialect.list(passages.map(({ key }) => key)),
      );
      const memories = new Map(
        bodies.map(({ id, text, details }) => {
          const { speaker, kind, metadata }: Details = JSON.parse(details);
          return [id, { text, speaker, kind, metadata }];
        }),
      );
      return passages.flatMap(({ key, ...passage }) => {
        const memory = memories.get(key);
        return memory ? [{ ...passage, memory }] : [];
      });
    });
  }

  scopesMissing(scopes: string[] | undefined): Promise<string[]> {
    return this.#engine.glance((sql) =>
      sql.values(
        `SELECT name FROM scopes AS s
         WHERE ${scopeCondition(sql.dialect, scopes)} AND EXISTS (SELECT 1 FROM passages WHERE scope = s.id AND vector IS NULL)`,
        { scopes: sql.dialect.list(scopes ?? []) },
      ),
    );
  }

  countMissing(scopes: string[] | undefined): Promise<number> {
    return this.#engine.glance((sql) =>
      sql.value(
        `SELECT count(*) FROM ${unembedded(sql.dialect)} WHERE ${scopeCondition(sql.dialect, scopes)}`,
        {
          scopes: sql.dialect.list(scopes ?? []),
        },
      ),
    );
  }

  save(
    scope: string,
    embedder: EmbedderIdentity,
    vectors: { passage: number; vector: Float32Array }[],
  ): Promise<void> {
    const codes = vectors.map(({ passage, vector }) => ({ passage, code: quantise(vector) }));
    return this.#engine.writeLazily([scope], async (sql) => {
      const owner =
        (await readEmbedder(sql, await findScope(sql, scope))) ?? (await adoptIfFirst(sql, embedder));
      if (!sameEmbedder(owner, embedder)) {
        throw new BethinkError("conflict", `The store's vectors no longer come from ${nameOf(embedder)}.`);
      }
      await sql.addVectors(codes);
    });
  }
}

/** The embedder that a scope's vectors come from. Without a scope, the store's. */
export async function readEmbedder(sql: Sql, scope = 0): Promise<EmbedderIdentity | undefined> {
  const stored = await sql.value<string | null>(
    "SELECT coalesce((SELECT embedder FROM scopes WHERE id = ?), (SELECT value FROM state WHERE name = 'embedder'))",
    scope,
  );
  return stored === null ? undefined : JSON.parse(stored);
}

async function findScope(sql: Sql, name: string): Promise<number | undefined> {
  return sql.value("SELECT id FROM scopes WHERE name = ?", name);
}

/** Writers of several scopes may race to give the store its first embedder. Resolves to the one that won. */
async function adoptIfFirst(sql: Sql, embedder: EmbedderIdentity): Promise<EmbedderIdentity | undefined> {
  await sql.run(
    "INSERT INTO state VALUES ('embedder', ?) ON CONFLICT DO NOTHING",
    serialiseEmbedder(embedder),
  );
  return readEmbedder(sql);
}

function serialiseEmbedder({ id, name, dimensions }: EmbedderIdentity): string {
  return JSON.stringify({ id, name, dimensions });
}

/** Notes hold vectors too, so this drops the notes of one scope, or of all, and queues finding them again. */
async function dropNoteVectors(sql: Sql, scope?: number): Promise<void> {
  const noted = `SELECT DISTINCT memory FROM notes WHERE ${scope === undefined ? "TRUE" : "scope = :scope"}`;
  for (const memory of await sql.values<number>(noted, { scope })) await dropNotes(sql, memory, "superseded");
  await enqueueAll(sql, "notes", scope);
}

function scopeCondition(dialect: Dialect, scopes: string[] | undefined): string {
  return scopes === undefined ? "TRUE" : `s.name ${dialect.inList(":scopes")}`;
}
