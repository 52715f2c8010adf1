import { mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { loadTokenCounter } from "../src/core/text/tokens.ts";
import { scratchFolder, scratchStore } from "./support/store.ts";

/** Writes files that were last changed in 2001. */
function write(folder: string, files: Record<string, string>): string {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
    utimesSync(join(folder, name), 1e9, 1e9);
  }
  return folder;
}

async function imported(files: Record<string, string>) {
  const folder = write(scratchFolder(), files);
  const { store } = await scratchStore();
  const receipt = await store.importFile(folder);
  expect(await store.importFile(folder)).toMatchObject({ stored: 0, duplicates: receipt.stored });
  const scope = store.scope("personal");
  return { store, folder, scope, receipt, notes: (await scope.list()).reverse() };
}

test("a note is found by its name, aliases and tags, and its text is unchanged", async () => {
  const maria = "---\naliases: [Mimi, 'Costa, M.']\ntags:\n  - family\n---\nAllergic to nuts. #health/diet\n";
  const { scope } = await imported({ "People/Maria Costa.md": maria, "Zanzibar.md": "Go in June." });
  for (const query of ["Maria Costa", "Mimi", "family", "diet"]) {
    expect((await scope.recall(query)).items[0]).toMatchObject({
      text: maria,
      tags: ["family", "health/diet"],
      metadata: { title: "Maria Costa", aliases: ["Mimi", "Costa, M."] },
    });
  }
  const { context, tokens } = await scope.recall("Zanzibar", { limit: 1 });
  expect(context).toContain("[1] Zanzibar\n  Go in June.");
  expect(tokens).toBe((await loadTokenCounter())(context));
});

test("the title leads to any passage of a long note, and tells notes with the same text apart", async () => {
  const text = `${"We walked along the shore.\n\n".repeat(60)}The budget is 900.`;
  const { scope } = await imported({ "Lisbon.md": text, "Porto.md": text });
  const { items } = await scope.recall("Porto budget");
  expect(items[0]).toMatchObject({ text: expect.stringContaining("900"), metadata: { title: "Porto" } });
  expect(items.filter((item) => item.text.includes("900"))).toHaveLength(2);
});

test.each([
  ["---\ntags: one, two words\n---\nText", ["one", "two words"]],
  ["---\nTags: #one #two\n---\nText", ["one", "two"]],
  ['---\ntitle: A: b\ntags:\n- "#one"\n- 2026\n---\nText #one', ["one", "2026"]],
  ["# Title #one\n\n- [ ] Call #café, on #12 and #y2k.", ["one", "café", "y2k"]],
  ['See a.org/#top, [[A #b]], `a #b`, \\#c, <i style="color: #fff">C#</i>\n\n```\n#include\n```', []],
])("the tags of %j", async (text, tags) => {
  expect((await imported({ "a.md": text })).notes).toMatchObject([{ text, tags }]);
});

test.each([
  ["a.md", "---\ndate: 14 March 2026\n---\nhello", "2026-03-14"],
  ["a.md", "---\r\nDate Created: 'March 14, 2026' # then\r\n---\r\nhello", "2026-03-14"],
  ["a.md", "---\ndate: someday\ncreated: [[2026-03-14]]\n---\nhello", "2026-03-14"],
  ["2026-03-14 Standup.md", "hello", "2026-03-14"],
  ["a.md", "---\ntitle: x\n---\nhello\n\ndate: 2019-01-01 was the deadline", "2001-09"],
  ["a.md", "---\nevent:\n  date: 2019-01-01\n---\nhello", "2001-09"],
])("the date of %s with %j", async (name, text, day) => {
  expect((await imported({ [name]: text })).notes[0].at).toContain(day);
});

test("an edit that moves a note's date back is a new version", async () => {
  const { store, folder, scope } = await imported({ "a.md": "Tea" });
  write(folder, { "a.md": "---\ndate: 1999-01-01\n---\nCoffee" });
  expect(await store.importFile(folder)).toMatchObject({ stored: 1, conflicts: [] });
  expect(await scope.list()).toMatchObject([{ text: expect.stringContaining("Coffee") }]);
});

test("empty templates and Obsidian's own folders are left out, and short notes are not", async () => {
  const kept = {
    "Buy milk.md": "# Buy milk",
    "Dune.md": "---\nauthor: Frank Herbert\nrating:\n---\n",
    "Jinja.md": "Write {{ title }} to print it.",
    "Templates/Refusal.md": "Thank you, but we must decline.",
    "Todo.md": "- [ ] Call Bo\n- [ ] ",
  };
  const { notes, receipt } = await imported({
    ...kept,
    "2026-03-14.md": "---\ndate: 2026-03-14\ntags: [daily]\n---\n## Tasks\n- [ ] \n\n## Notes\n",
    "Book.md": "---\nauthor:\ntags: []\n---\n",
    "Meeting.md":
      "---\ncreated: <% tp.date.now() %>\n---\n# {{title}}\n**Date:** {{date}}\nAttendees:\n#meeting",
    "Templates/Daily.md": "# {{date}}\nWhat went well?\n",
    "Untitled.md": "",
    ".trash/Old.md": "Deleted",
    ".obsidian/snippets/a.md": "Settings",
  });
  expect(notes.map(({ text }) => text).sort()).toEqual(Object.values(kept).sort());
  expect(receipt).toMatchObject({ faults: 0, skipped: { length: 5 } });
});

test("each block of the Mem0 plugin's export is a memory", async () => {
  const { notes } = await imported({
    "mem0-export.md": `---\nid: a\ncreated_at: 2026-01-01T00:00:00Z\ntype: decision\nbranch: ""\ncategories: tools, work\n---
Uses pnpm\n\n---\n\nand not npm\n\n---\nid: b\ncreated_at: 2026-02-01T00:00:00Z\ncategories: \n---\nLikes tea\n`,
  });
  expect(notes).toMatchObject([
    {
      ref: "a",
      text: "Uses pnpm\n\n---\n\nand not npm",
      tags: ["tools", "work"],
      metadata: { type: "decision" },
    },
    { ref: "b", text: "Likes tea", at: "2026-02-01T00:00:00Z", tags: [] },
  ]);
});
