/** Writers of different scopes work at once on Postgres. Each store here stands for a process of its own. */
import { describe, expect, test, vi } from "vitest";
import { connect, POSTGRES, query } from "./support/postgres.ts";
import {
  bytesOf,
  collect,
  recalled,
  scratchFolder,
  scratchStore,
  times,
  wordEmbedder,
} from "./support/store.ts";

const GATE = 7;
const PATIENTLY = { timeout: 20_000 };

/** Stalls each transaction that makes such a change, with all that it has done uncommitted, until `release`. */
async function stall(path, change, condition = "true") {
  const keeper = await connect(path);
  await keeper.query(`SELECT pg_advisory_lock(${GATE});
    CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql
      AS $$ BEGIN PERFORM pg_advisory_xact_lock_shared(${GATE}); RETURN NULL; END $$;
    CREATE CONSTRAINT TRIGGER stall AFTER ${change} INITIALLY DEFERRED
      FOR EACH ROW WHEN (${condition}) EXECUTE FUNCTION stall()`);
  return {
    reached: () => someoneWaits(path, `objid = ${GATE}`),
    blocksAnother: () => someoneWaits(path, `objid IS DISTINCT FROM ${GATE}`),
    release: () => keeper.query("SELECT pg_advisory_unlock_all()"),
  };
}

function someoneWaits(path, condition) {
  const waiting = `SELECT FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE NOT granted AND datname = current_database() AND ${condition}`;
  return vi.waitFor(async () => expect(await query(path, waiting)).not.toEqual([]), PATIENTLY);
}

const stallBodies = (path, word) => stall(path, "INSERT ON bethink.bodies", `NEW.text LIKE '%${word}%'`);

async function twoStores(options = {}) {
  const { store, path } = await scratchStore({ embedder: wordEmbedder(), ...options });
  return {
    one: store,
    two: (await scratchStore({ embedder: wordEmbedder(), ...options, path })).store,
    path,
  };
}

/** A question for a batch model is a run, which pauses with the memories that it recalled in its journal. */
function askAsRun(scope, also) {
  const options = { also: [also], model: "batch/large", batchDir: scratchFolder() };
  return Promise.allSettled([scope.ask("Which ore is secret?", options)]);
}

describe.runIf(POSTGRES)("on Postgres", () => {
  test("a stalled writer holds up its own scope, and no other, even with more waiters than connections", async () => {
    const { one, two, path } = await twoStores();
    const gate = await stallBodies(path, "stalled");
    const stalled = one.scope("ana").remember("stalled");
    await gate.reached();
    const waiting = [
      ...[one, two].flatMap((store) => times(25, (n) => store.scope("ana").remember(`note ${n}`))),
      two.check({ rebuild: true }),
    ];
    await gate.blocksAnother();
    for (const store of [one, two]) {
      const ben = store.scope("ben");
      const { id } = await ben.remember("I live in Lisbon");
      await ben.remember("I live in Lisbon");
      await ben.retire(id);
      await ben.forget({ id });
    }
    expect(await two.scope("ana").count()).toBe(0);
    await gate.release();
    await Promise.all([stalled, ...waiting]);
    expect(await two.scope("ana").count()).toBe(26);
    expect(await one.check()).toMatchObject({ ok: true, rebuilt: false });
  });

  test("a writer that stalls while it finds notes holds up no other scope of its process", async () => {
    const { one, path } = await twoStores();
    const gate = await stall(path, "DELETE ON bethink.backlog", "OLD.scope = 1");
    const stalled = one.scope("ana").remember("I am allergic to peanuts");
    await gate.reached();
    expect(await one.scope("ben").remember("I am allergic to cats")).toMatchObject({ status: "stored" });
    await gate.release();
    await stalled;
  });

  test("caches see a write that is committed after later writes to other scopes", async () => {
    const { one, two, path } = await twoStores();
    const { id } = await one.scope("ana").remember("tea early", { tags: ["drink"] });
    const ask = () =>
      Promise.all([{}, { tags: ["drink"] }].map((each) => recalled(two.scope("ana"), "tea", each)));
    await ask();
    const gate = await stallBodies(path, "late");
    const late = one.scope("ana").remember("tea late", { replaces: id });
    await gate.reached();
    await two.scope("ben").remember("coffee");
    expect(await ask()).toEqual([["tea early"], ["tea early"]]);
    await gate.release();
    await late;
    expect(await ask()).toEqual([["tea late"], ["tea late"]]);
  });

  test("of two embedders that race to be the store's first, only one gets vectors stored", async () => {
    const { store: one, path } = await scratchStore({ embedder: wordEmbedder("first") });
    const { store: two } = await scratchStore({ path, embedder: wordEmbedder("second", 32) });
    const gate = await stall(path, "INSERT ON bethink.vectors");
    const first = one.scope("ana").remember("tea");
    await gate.reached();
    const second = two.scope("ben").remember("coffee");
    await gate.blocksAnother();
    await gate.release();
    expect((await first).notices).toEqual([]);
    expect((await second).notices).toEqual([expect.stringContaining("found by keywords")]);
    expect((await one.status()).vectors).toMatchObject({ embedder: { id: "first" }, missing: 1 });
  });

  test("a write that meets the erasure of its scope's last memory is kept", async () => {
    const { one, two, path } = await twoStores();
    const { id } = await one.scope("ana").remember("tea");
    const gate = await stall(path, "DELETE ON bethink.scopes");
    const forgetting = one.scope("ana").forget({ id });
    await gate.reached();
    const writing = two.scope("ana").remember("coffee");
    await gate.blocksAnother();
    await gate.release();
    await Promise.all([forgetting, writing]);
    expect(await recalled(one.scope("ana"), "coffee")).toEqual(["coffee"]);
    expect(await one.check()).toMatchObject({ ok: true, rebuilt: false });
  });

  test.for([
    ["links itself to the memory", "INSERT ON bethink.derivations", "true"],
    ["journals a step that quotes it", "INSERT ON bethink.bodies", "NEW.text LIKE '%secret ore%'"],
  ])("forgetting erases a run of another scope that just then %s", async ([, change, condition]) => {
    const { one, two, path } = await twoStores();
    const { id } = await one.scope("team").remember("The secret ore is Zanzibarite");
    await one.scope("team").remember("The office opens at nine");
    const gate = await stall(path, change, condition);
    const asking = askAsRun(one.scope("ana"), "team");
    await gate.reached();
    const forgetting = two.scope("team").forget({ id });
    await gate.blocksAnother();
    await gate.release();
    await Promise.all([asking, forgetting]);
    expect(bytesOf(path)).not.toContain("zanzibarite");
  });

  test("erasures that reach into each other's scopes do not deadlock", async () => {
    const { one, two, path } = await twoStores();
    const sides = [
      [one.scope("ana"), "ben"],
      [two.scope("ben"), "ana"],
    ];
    for (let round = 0; round < 5; round++) {
      const stored = await Promise.all(
        sides.map(([scope]) => scope.remember(`Zanzibarite of ${scope.name}`)),
      );
      await Promise.all(sides.map(([scope, other]) => askAsRun(scope, other)));
      expect(bytesOf(path).split("zanzibarite").length).toBeGreaterThan(3);
      await Promise.all(sides.map(([scope], side) => scope.forget({ id: stored[side].id })));
    }
    expect(bytesOf(path)).not.toContain("zanzibarite");
    expect(await one.check()).toMatchObject({ ok: true, rebuilt: false });
  });

  test.for([3, 70])(
    "imports that span %i scopes in opposite orders store each memory once",
    async (count) => {
      const { one, two } = await twoStores();
      const source = (await scratchStore()).store;
      for (let n = 0; n < count; n++) await source.scope(`s${n}`).import([{ text: `note ${n}` }]);
      const lines = await collect(source.export());
      const reversed = [lines[0], ...lines.slice(1, -1).toReversed(), lines.at(-1)];
      await Promise.all([one.import(lines), two.import(reversed)]);
      expect((await one.status()).memories).toBe(count);
    },
  );
});
