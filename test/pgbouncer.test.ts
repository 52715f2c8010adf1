/** A store behind the PgBouncer that `.ci/postgres` starts, in transaction mode with three sessions. */
import { describe, expect, test } from "vitest";
import { connect, hasPgvector, query, scratchDatabase } from "./support/postgres.ts";
import { recalled, scratchStore, times, wordEmbedder } from "./support/store.ts";

const port = process.env.TEST_PGBOUNCER_PORT;
const SESSIONS = 3;

async function pooledDatabase() {
  return Object.assign(new URL(await scratchDatabase()), { port }).href;
}

/** What the next clients find in each of the pooler's sessions, all of which they hold at once. */
async function leftBehind(url) {
  const clients = await Promise.all(times(SESSIONS, () => connect(url)));
  await Promise.all(clients.map((client) => client.query("BEGIN")));
  const found = [];
  for (const client of clients) {
    const { rows } = await client.query(`
      SELECT name FROM pg_settings WHERE source = 'session'
        AND name NOT IN ('application_name', 'client_encoding', 'DateStyle', 'TimeZone', 'standard_conforming_strings')
      UNION ALL SELECT statement FROM pg_prepared_statements
      UNION ALL SELECT mode FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()`);
    found.push(...rows);
  }
  return found;
}

describe.runIf(port)("through PgBouncer in transaction mode", () => {
  test("stores write, recall, forget and compact, and leave nothing in its sessions", async () => {
    const path = await pooledDatabase();
    const opened = await Promise.all(times(3, () => scratchStore({ path, embedder: wordEmbedder() })));
    await Promise.all(
      opened.flatMap(({ store }, who) =>
        times(12, (n) => store.scope(`s${n % 4}`).remember(`note ${who} ${n}`)),
      ),
    );
    const { store, scope } = opened[0];
    expect(await store.scope("s1").count()).toBe(9);
    const { id } = await scope.remember("I live in Lisbon");
    await expect(scope.remember("It rests on nothing", { sources: [{ id: "none" }] })).rejects.toThrow();
    expect(await recalled(opened[1].scope, "Lisbon")).toEqual(["I live in Lisbon"]);
    await scope.forget({ id });
    expect(await recalled(opened[1].scope, "Lisbon")).toEqual([]);
    expect(await store.check({ rebuild: true, compact: true })).toMatchObject({ ok: true });
    expect(await leftBehind(path)).toEqual([]);
  });

  test("a vector index is built and searched, with pgvector in a schema of its own", async ({ skip }) => {
    skip(!(await hasPgvector()), "This server has no pgvector 0.8.");
    const path = await pooledDatabase();
    await query(path, 'CREATE SCHEMA "Extensions"; CREATE EXTENSION vector SCHEMA "Extensions"');
    const { store, scope } = await scratchStore({ path, embedder: wordEmbedder() });
    await scope.import(times(50, (n) => ({ text: `apple w${n}` })));
    await store.indexVectors(scope.name);
    expect(await scope.recall("apple w7", { limit: 1 })).toMatchObject({
      items: [{ text: "apple w7" }],
      effort: "normal",
      notices: [],
    });
    expect(await leftBehind(path)).toEqual([]);
  });
});
