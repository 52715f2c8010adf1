/** What the release of format 1 stored opens whole. `fixtures/format-1/write.mjs` says how the files were made. */
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, test } from "vitest";
import { storeByMeaning, textsOf } from "./support/conversation.ts";
import { POSTGRES, query, scratchDatabase } from "./support/postgres.ts";
import { startProgram } from "./support/process.ts";
import { collect, recalled, scratchPath, scratchStore } from "./support/store.ts";

const fixture = (name) => join(import.meta.dirname, "fixtures", "format-1", name);
const unpacked = (name) => gunzipSync(readFileSync(fixture(`${name}.gz`)));

function copyOf(name) {
  const path = scratchPath();
  writeFileSync(path, unpacked(name));
  return path;
}

const WAYS = {
  "a SQLite store": () => storeByMeaning({ path: copyOf("store.sqlite") }),
  async "a backup"() {
    const opened = await storeByMeaning({ path: scratchPath() });
    await opened.store.restoreBackup(copyOf("backup.sqlite"));
    return opened;
  },
  async "an export"() {
    const opened = await storeByMeaning();
    await opened.store.importFile(fixture("export.jsonl"));
    return opened;
  },
  ...(POSTGRES && {
    async "a Postgres store"() {
      const path = await scratchDatabase();
      await query(path, unpacked("postgres.sql").toString());
      return storeByMeaning({ path });
    },
  }),
};

test("a list in the metadata of format 1 matches by its items before it is indexed again", async () => {
  const path = copyOf("store.sqlite");
  const old = new DatabaseSync(path);
  old.exec(`UPDATE bodies SET details = json_set(details, '$.metadata.topic', json('["cycling", "repairs"]'))
    WHERE text = 'My bicycle has a flat tyre again.'`);
  old.close();
  const { scope } = await scratchStore({ path });
  expect(await scope.count({ metadata: { topic: "repairs" } })).toBe(1);
});

test.each(Object.keys(WAYS))("%s keeps all that it held, and gains notes and stems", async (way) => {
  const { store, scope } = await WAYS[way]();
  const contents = (records) =>
    records.map(({ type, scope, text, pinned, retiredAt }) => [
      type,
      scope,
      text,
      pinned,
      Boolean(retiredAt),
    ]);
  const released = readFileSync(fixture("export.jsonl"), "utf8").trim().split("\n").map(JSON.parse);
  expect(contents(await collect(store.export()))).toEqual(contents(released));

  expect((await recalled(scope, "What is wrong with the bike?"))[0]).toBe(
    "My bicycle has a flat tyre again.",
  );
  expect(await recalled(scope, "стоматолог", { effort: "fast" })).toHaveLength(1);
  expect(textsOf(await scope.notes.list())).toContainEqual(expect.stringContaining("allergic to peanuts"));
  expect((await scope.brief()).text).toMatch(/British English.*Porto.*peanuts.*before booking/s);
  expect((await scope.recall("bicycle")).reminders).toHaveLength(1);
  expect(await store.check()).toMatchObject({ ok: true, rebuilt: false });
});

test("a store that cannot be written is read, and left as it was", async () => {
  const path = copyOf("store.sqlite");
  chmodSync(path, 0o444);
  chmodSync(dirname(path), 0o777);
  const { lines, errors } = await startProgram(
    `// Root may write anything. What the calls need is loaded before that is given up.
     const rehearsal = (await open({ path: ":memory:", embedder: "none" })).scope("a");
     await rehearsal.remember("a note");
     await rehearsal.recall("note");
     if (process.getuid() === 0) process.setuid(65534);
     const scope = (await open({ path: input.path, embedder: "none" })).scope("users/ana");
     console.log((await scope.recall("Porto")).items[0].text);
     await scope.remember("more").catch(({ message }) => console.log(message));`,
    { path },
  ).ended;
  expect([lines, errors]).toEqual([["I live in Porto", expect.stringContaining("cannot be written")], ""]);
  expect(readFileSync(path).equals(unpacked("store.sqlite"))).toBe(true);
});
