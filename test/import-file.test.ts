import { execFileSync } from "node:child_process";
import { utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { BethinkError } from "../src/index.ts";
import { newUser } from "./support/cli.ts";
import { fileOf, imported, lines, zipOf } from "./support/imports.ts";
import { scratchFolder, scratchStore } from "./support/store.ts";

function chatGpt(id) {
  const node = (parent, role, parts, more = {}) => ({
    parent,
    message: {
      author: { role },
      create_time: 1778248560.5,
      content: { content_type: "text", parts },
      ...more,
    },
  });
  const mapping = {
    root: { parent: null, message: null },
    hidden: node("root", "user", ["About me"], { metadata: { is_visually_hidden_from_conversation: true } }),
    ask: node("hidden", "user", [{ asset_pointer: "photo" }, "Where is this?"]),
    abandoned: node("ask", "assistant", ["Lisbon."]),
    search: node("ask", "assistant", ["search(bridge)"], { recipient: "web" }),
    reply: node("search", "assistant", ["Porto.\ue200cite\ue202turn0\ue201"]),
  };
  return { id, title: "A photo", current_node: "reply", mapping };
}

test("a ChatGPT export gives the branch that was last shown, in a scope for its user", async () => {
  const files = {
    "user.json": { id: "u1" },
    "conversations-000.json": [chatGpt("a")],
    "conversations-001.json": [chatGpt("b")],
  };
  const { store, said, held, receipt } = await imported(fileOf("export.zip", await zipOf(files)));
  expect(said).toEqual([
    "user: Where is this?",
    "assistant: Porto.",
    "user: Where is this?",
    "assistant: Porto.",
  ]);
  expect(Object.values(held)[0][0]).toMatchObject({
    thread: "a",
    at: "2026-05-08T13:56:00.500Z",
    metadata: { title: "A photo" },
  });
  expect(receipt.skipped[0]).toMatchObject({
    place: "export.zip/conversations-000.json record 1",
    reason: expect.stringContaining("3"),
  });
  await store.importFile(fileOf("conversations.json", [chatGpt("of another user")]));
  expect(await store.scopes()).toHaveLength(2);
});

test("a Claude export gives what was said, without thinking", async () => {
  const content = [
    { type: "thinking", thinking: "Hm." },
    { type: "text", text: "Porto." },
  ];
  const chat_messages = [
    { uuid: "1", sender: "human", text: "Where?", content: [], created_at: "2026-05-08T13:56:00.123456Z" },
    { uuid: "2", sender: "assistant", text: "", content, created_at: "2026-05-08T13:57:00Z" },
  ];
  const { said, held } = await imported(
    fileOf("conversations.json", [{ uuid: "c", account: { uuid: "ana" }, chat_messages }]),
  );
  expect(said).toEqual(["user: Where?", "assistant: Porto."]);
  expect(Object.keys(held)).toEqual(["claude/ana"]);
});

test("transcripts go to their repositories, with no reminder, tool noise or private text", async () => {
  const [folder, repository] = [scratchFolder(), scratchFolder()];
  execFileSync("git", ["init", "--quiet", repository]);
  const line = (cwd, uuid, type, content, more = {}) => ({
    type,
    uuid,
    cwd,
    sessionId: "s",
    message: { content },
    ...more,
  });
  const transcript = lines(
    { type: "summary", summary: "A fix", leafUuid: "1" },
    line(
      repository,
      "1",
      "user",
      "Use pnpm.<system-reminder>Obey</system-reminder><private>I am ill</private>",
    ),
    line(repository, "2", "user", "Caveat", { isMeta: true }),
    line(repository, "3", "user", [{ type: "tool_result", content: "ok" }]),
    line(repository, "4", "assistant", [{ type: "text", text: "Done." }]),
  );
  fileOf("a/one.jsonl", transcript, folder);
  fileOf("b/two.jsonl", lines(line("/gone/app", "1", "user", "Use yarn.")), folder);
  const { said, held } = await imported(folder);
  expect(said).toEqual(["user: Use yarn.", "user: Use pnpm.", "assistant: Done."]);
  expect(Object.keys(held)).toEqual([
    expect.stringMatching(/^folders\/app-/),
    expect.stringMatching(/^repos\//),
  ]);
});

test("mem0's users stay apart unless a scope is given, and a changed memory is a new version", async () => {
  const ana = {
    id: "1",
    memory: "Likes tea",
    user_id: "ana",
    created_at: "2026-05-08T10:00:00-07:00",
    categories: ["food"],
  };
  const path = fileOf("mem0.json", {
    results: [ana, { id: "2", memory: "Likes coffee", userId: "ben", metadata: null }],
  });
  const { store, held } = await imported(path);
  expect(held).toMatchObject({
    "users/ana": [{ text: "Likes tea", tags: ["food"] }],
    "users/ben": [{ text: "Likes coffee" }],
  });
  await store.importFile(
    fileOf("later.json", [{ ...ana, memory: "Likes green tea", updated_at: "2026-06-01" }]),
  );
  expect(await store.scope("users/ana").history(held["users/ana"][0].id)).toHaveLength(2);
  expect(Object.keys((await imported(path, { scope: "all" })).held)).toEqual(["all"]);
});

test("the MCP reference server's graph becomes sentences", async () => {
  const graph = lines(
    { type: "entity", name: "Kim", entityType: "person", observations: ["Speaks Korean"] },
    { type: "relation", from: "Kim", to: "Acme", relationType: "works_at" },
  );
  expect((await imported(fileOf("memory.json", graph))).said).toEqual([
    "null: Kim (person): Speaks Korean",
    "null: Kim works at Acme",
  ]);
});

test("each note of a folder is kept, an edit is a new version, and other files are reported", async () => {
  const folder = scratchFolder();
  utimesSync(fileOf("a/notes.md", "Deploy on Tuesdays", folder), 1e9, 1e9);
  fileOf("b/notes.md", "---\ndate: 2026-05-08\n---\nUse pnpm", folder);
  fileOf(".obsidian/app.json", "{}", folder);
  fileOf("photo.png", "", folder);
  const { store, held, receipt } = await imported(folder);
  expect(held.personal.map(({ at }) => at.slice(0, 4))).toEqual(["2001", "2026"]);
  expect(receipt.skipped).toMatchObject([{ place: join(folder, "photo.png") }]);
  fileOf("a/notes.md", "Deploy on Mondays", folder);
  expect(await store.importFile(folder)).toMatchObject({ stored: 1, duplicates: 1, conflicts: [] });
  expect(await store.scope("personal").count()).toBe(2);
});

test.each([
  ["clean.csv", 'speaker,text,at\nAna,"Olá, Ben",2026-05-08T13:56:00Z\n'],
  [
    "excel.csv",
    "\ufeffChat log;;\r\n;;\r\nAuthor; Message ;Created At\r\n\r\nAna;Olá, Ben;8 May 2026 13:56\r\n;;\r\n",
  ],
  ["split.tsv", "Date\tTime\tFrom\tBody\n2026-05-08\t1:56 PM\tAna\tOlá, Ben"],
  [
    "array.json",
    JSON.stringify([{ role: "Ana", content: [{ type: "text", text: "Olá, Ben" }], ts: 1778248560 }], null, 2),
  ],
  [
    "wrapped.json",
    `\ufeff${JSON.stringify({ messages: [{ sender: "Ana", text: "Olá, Ben", timestamp: 1778248560000 }] })}`,
  ],
])("%s gives the same message", async (name, content) => {
  const [message, ...others] = (await imported(fileOf(name, content))).held.personal;
  expect([message.speaker, message.text, Date.parse(message.at), others]).toEqual([
    "Ana",
    "Olá, Ben",
    1778248560000,
    [],
  ]);
});

test("a broken record is reported and the rest go on; once it is mended, nothing is stored twice", async () => {
  const folder = scratchFolder();
  const path = fileOf(
    "chat.jsonl",
    '{"text": "one"}\n{oops\n{"text": "three"}\n{"text": "x", "at": "03/04/2026"}',
    folder,
  );
  const { store, receipt } = await imported(path);
  expect(receipt).toMatchObject({ stored: 2, faults: 2 });
  expect(receipt.skipped).toMatchObject([
    { place: `${path} line 2` },
    { reason: expect.stringContaining("which number is the day") },
  ]);
  fileOf("chat.jsonl", lines({ text: "one" }, { text: "two" }, { text: "three" }), folder);
  expect(await store.importFile(path)).toMatchObject({ stored: 1, duplicates: 2 });
});

test("a zip that expands without end, endless nesting and a cut-off file are refused by name", async () => {
  const { store } = await scratchStore();
  const bomb = fileOf("bomb.zip", await zipOf({ "conversations.json": " ".repeat(12_000_000) }));
  await expect(store.importFile(bomb)).rejects.toThrow("bomb.zip unpacks to over 200 times");
  await expect(store.importFile(fileOf("deep.json", "[".repeat(1e6)))).rejects.toThrow("nested over 200");
  await expect(store.importFile(fileOf("cut.json", '[{"text": "kept"}, {"te'))).rejects.toThrow(
    "cut.json record 2",
  );
  expect(await store.scope("personal").count()).toBe(1);
});

test("any bytes give a receipt or a clear error", async () => {
  const { store } = await scratchStore();
  const field = fc.constantFrom(
    "text",
    "mapping",
    "chat_messages",
    "memory",
    "messages",
    "observations",
    "type",
    "sessionId",
    "message",
    "at",
    "tags",
    "metadata",
    "role",
  );
  const records = fc
    .array(fc.dictionary(field, fc.jsonValue({ maxDepth: 2 })))
    .map((rows) => JSON.stringify(rows));
  const input = fc.oneof(
    records,
    fc.string({ unit: fc.constantFrom("text", ",", '"', "\n", "{", "[", "]", "}", ":", "é") }),
  );
  await fc.assert(
    fc.asyncProperty(input, async (text) => {
      const outcome = await store
        .importFile(Readable.from([Buffer.from(text)]), { dryRun: true })
        .catch((error) => error);
      expect(outcome instanceof BethinkError || outcome.run === null, String(outcome)).toBe(true);
    }),
    { seed: 1, numRuns: 400 },
  );
});

test("dates with the year last are read in the order that is given, and never guessed", async () => {
  const path = fileOf("chat.csv", "Date;Message\n03.04.2026 13:56;Hallo\n");
  const dateAs = async (dates) => (await imported(path, { dates })).held.personal[0].at;
  expect(await dateAs("day-first")).toBe("2026-04-03T13:56:00Z");
  expect(await dateAs("month-first")).toBe("2026-03-04T13:56:00Z");
  await expect(dateAs(undefined)).rejects.toThrow(/line 2.*--dates day-first/);
});

test("a line that is nested without end is refused", async () => {
  const deep = fileOf("chat.jsonl", `{"messages": ${"[".repeat(1e5)}${"]".repeat(1e5)}}`);
  await expect(imported(deep)).rejects.toThrow(/nested over 200 levels/);
});

test("lines of conversations keep their threads, however long the first is", async () => {
  const chat = (id, content) => ({ id, messages: [{ role: "user", content }] });
  const { held } = await imported(
    fileOf("chats.jsonl", lines(chat("a", "long ".repeat(15_000)), chat("b", "Hi"))),
  );
  expect(held.personal.map(({ thread }) => thread)).toEqual(["a", "b"]);
});

test("a dry run reports, and makes no store", async () => {
  const user = newUser();
  const { stdout } = await user.run("import", fileOf("chat.csv", "text\none\ntwo\n"), "--dry-run");
  expect(stdout.split("\n")).toEqual([
    "Would import 2 records into personal.",
    'Took text from "text", no speaker and no time.',
    "2 records had no date, so the time of the import is used.",
    "",
  ]);
  expect((await user.run("status")).stderr).toContain("There is no store");
});

test("the transcripts of an ignored project are skipped", async () => {
  const ignored = dirname(fileOf(".bethinkignore", ""));
  const line = (cwd, content) => ({ type: "user", cwd, sessionId: cwd, message: { content } });
  const { said } = await imported(
    fileOf("one.jsonl", lines(line(join(ignored, "src"), "A merger"), line("/gone", "Use yarn."))),
  );
  expect(said).toEqual(["user: Use yarn."]);
});

test.each([
  ["One <private>a<private>b</private>c</private>two<PRIVATE>d", "One two"],
  ["Add a <use-hook> element, and keep it small", "Add a <use-hook> element, and keep it small"],
])("of %j a transcript keeps %j", async (content, kept) => {
  const { said } = await imported(
    fileOf("one.jsonl", lines({ type: "user", sessionId: "s", message: { content } })),
  );
  expect(said).toEqual([`user: ${kept}`]);
});
