import { expect, test } from "vitest";
import { fileOf, imported, lines, zipOf } from "./support/imports.ts";

const mark = (...parts) => `\ue200${parts.join("\ue202")}\ue201`;

function chatGpt(text) {
  const message = { author: { role: "assistant" }, create_time: 1778248560, content: { parts: [text] } };
  return { id: "c", current_node: "a", mapping: { a: { parent: null, message } } };
}

test("ChatGPT's names and links are kept, from a pretty-printed conversation", async () => {
  const text = `${mark("entity", '["book","Emma \\"E\\"","novel"]')} is on ${mark("url", "this page", "https://example.com")}.${mark("cite", "turn0")}`;
  const { said } = await imported(fileOf("chat.json", JSON.stringify(chatGpt(text), null, 2)));
  expect(said).toEqual(['assistant: Emma "E" is on this page (https://example.com).']);
});

test("an archive in an archive is read, compressed or not", async () => {
  const inner = await zipOf({ "conversations.json": [chatGpt("long ".repeat(20_000))] }, "STORE");
  const outer = await zipOf(
    { "Activity/Conversations_1.zip": inner, "Activity/Files_1.zip": "junk" },
    "STORE",
  );
  expect((await imported(fileOf("export.zip", outer))).receipt).toMatchObject({ stored: 1, faults: 0 });
});

test("of an edited Claude conversation only the last branch is kept, with what was pasted", async () => {
  const root = "00000000-0000-4000-8000-000000000000";
  const turn = (uuid, parent_message_uuid, sender, text, more) => ({
    uuid,
    parent_message_uuid,
    sender,
    text,
    ...more,
  });
  const chat_messages = [
    turn("1", root, "human", "50 mg"),
    turn("2", "1", "assistant", "Noted, 50"),
    turn("3", root, "human", "5 mg", { attachments: [{ file_name: "", extracted_content: "The leaflet" }] }),
    turn("4", "3", "assistant", "Noted, 5"),
  ];
  const { said } = await imported(fileOf("conversations.json", [{ uuid: "c", chat_messages }]));
  expect(said).toEqual(["user: The leaflet", "user: 5 mg", "assistant: Noted, 5"]);
});

test("a transcript keeps queued prompts and commands' arguments, and drops words on the way to a tool", async () => {
  const line = (type, content) => ({ type, sessionId: "s", message: { content, stop_reason: null } });
  const queued = (prompt, commandMode) => ({
    type: "attachment",
    sessionId: "s",
    attachment: { type: "queued_command", prompt, commandMode },
  });
  const transcript = lines(
    line("user", "<command-name>/review</command-name>\n<command-args>the login form</command-args>"),
    line("assistant", [{ type: "text", text: "Now I'll read it." }]),
    line("assistant", [{ type: "tool_use", name: "Read" }]),
    line("user", [{ type: "tool_result", content: "ok" }]),
    queued("use pnpm", "prompt"),
    queued("A job ended", "task-notification"),
    line("assistant", [{ type: "text", text: "It is sound." }]),
    line("user", "<command-name>/model</command-name>\n<command-args>large</command-args>"),
    line("assistant", [{ type: "tool_use", name: "Read" }]),
  );
  expect((await imported(fileOf("one.jsonl", transcript))).said).toEqual([
    "user: /review the login form",
    "user: use pnpm",
    "assistant: It is sound.",
  ]);
});

test("Telegram's styled text is whole, in its own time zone, from an export of all chats", async () => {
  const text = [
    "see ",
    { type: "text_link", text: "this", href: "https://example.com" },
    " and ",
    { type: "bold", text: "do NOT" },
    " deploy",
  ];
  const messages = [
    { id: 1, type: "service", actor: "Ana", text: "" },
    { id: 2, type: "message", date: "2026-03-14T10:30:00", date_unixtime: "1773480600", from: "Ana", text },
  ];
  const { held } = await imported(
    fileOf("result.json", { about: "", chats: { list: [{ name: "Ops", id: 7, messages }] } }),
  );
  expect(held.personal).toMatchObject([
    {
      text: "see this (https://example.com) and do NOT deploy",
      speaker: "Ana",
      at: "2026-03-14T10:30:00+01:00",
      thread: "7",
    },
  ]);
});

test("Messenger's export is put in order, with its letters mended", async () => {
  const messages = [
    { sender_name: "Ben", timestamp_ms: 1773480660000, photos: [] },
    { sender_name: "Jos\u00c3\u00a9", timestamp_ms: 1773480600000, content: "Ol\u00c3\u00a1" },
  ];
  const { held, receipt } = await imported(
    fileOf("message_1.json", { participants: [], messages, title: "Trip" }),
  );
  expect(held.personal).toMatchObject([{ speaker: "José", text: "Olá", thread: "Trip" }]);
  expect(receipt.faults).toBe(0);
});

test("Slack's export gives each channel's messages under people's names", async () => {
  const said = (ts, text, more) => ({
    type: "message",
    user: "U1",
    ts: `177348060${ts}.000100`,
    text,
    ...more,
  });
  const zip = await zipOf({
    "users.json": [
      { id: "U1", name: "ana", profile: { real_name: "Ana" } },
      { id: "U2", name: "ben" },
    ],
    "channels.json": [{ id: "C1", name: "ops" }],
    "ops/2026-03-14.json": [
      said(0, "<@U1> has joined", { subtype: "channel_join" }),
      said(1, "<@U2> see <https://example.com|the plan> in <#C1|ops> if a &lt; b"),
    ],
  });
  const { held, receipt } = await imported(fileOf("export.zip", zip));
  expect(held.personal).toMatchObject([
    {
      speaker: "Ana",
      thread: "ops",
      at: "2026-03-14T09:30:01.000Z",
      text: "@ben see the plan (https://example.com) in #ops if a < b",
    },
  ]);
  expect(receipt.faults).toBe(0);
});

test.each([
  [
    "Trip.txt",
    "4/3/26, 9:30\u202fPM - Ana added Ben\n4/3/26, 9:30\u202fPM - Ana: Bring: a tent\nand rope\n4/13/26, 9:31 AM - Ben: <Media omitted>\n4/13/26, 9:32 AM - Ben: Yes <This message was edited>",
  ],
  [
    "Trip/_chat.txt",
    "[03.04.26, 21:30:00] Trip: \u200eMessages are encrypted.\r\n[03.04.26, 21:30:00] Ana: Bring: a tent\r\nand rope\r\n\u200e[13.04.26, 09:31:00] Ben: \u200eimage omitted\r\n[13.04.26, 09:32:00] Ben: Yes\r\n",
  ],
])("WhatsApp's %s gives what people said", async (name, chat) => {
  const { said, held } = await imported(fileOf(name, chat));
  expect(said).toEqual(["Ana: Bring: a tent\nand rope", "Ben: Yes"]);
  expect(held.personal[0]).toMatchObject({ thread: "Trip", at: "2026-04-03T21:30:00Z" });
});

test("lines of messages with one system prompt are separate threads, without what programs wrote", async () => {
  const chat = (question) => ({
    created_at: "2026-03-14",
    messages: [
      { role: "system", content: "Be brief." },
      { role: "user", content: question },
      { role: "assistant", content: null, tool_calls: [] },
      { role: "tool", content: "{}" },
    ],
  });
  const { said, held } = await imported(fileOf("chats.jsonl", lines(chat("Where?"), chat("When?"))));
  expect(said).toEqual(["user: Where?", "user: When?"]);
  expect(new Set(held.personal.map(({ thread, at }) => `${thread} ${at.slice(0, 10)}`)).size).toBe(2);
  expect(held.personal[0].at).toBe("2026-03-14T00:00:00Z");
});

test("what another product deleted stays out, and mem0's last day is kept", async () => {
  const row = (id, state) => ({ id, content: `It is ${state}`, state, created_at: "2025-01-01T00:00:00" });
  const backup = {
    user: { id: "u", user_id: "alex" },
    apps: [],
    memories: [row("1", "active"), row("2", "deleted"), row("3", "archived")],
    categories: [{ id: "c", name: "food" }],
    memory_categories: [{ memory_id: "1", category_id: "c" }],
  };
  const { held } = await imported(fileOf("backup.zip", await zipOf({ "memories.json": backup })));
  expect(held).toMatchObject({ "users/alex": [{ text: "It is active", tags: ["food"] }] });
  const rows = [
    { id: "1", memory: "A trip", expiration_date: "2130-01-31" },
    { text: "Gone", deleted_at: "2026-01-01" },
  ];
  expect((await imported(fileOf("rows.json", rows))).held.personal).toMatchObject([
    { expires: "2130-02-01T00:00:00.000Z" },
  ]);
});

test.each([
  "14.03.26, 9:31 abends - ",
  "2026/3/14 晚上9:31 - ",
  "[2026/3/14 下午9:31:00] ",
  "14/03/2026 à 21:31 - ",
  "2026. 3. 14. 오후 9:31 - ",
  "14.3.2026 klo 21.31 - ",
  "१४/३/२६, ९:३१ pm - ",
])("WhatsApp's lines may begin with %s", async (start) => {
  const { held } = await imported(fileOf("chat.txt", `${start}Ana: one\n${start}Bo: two\n`));
  expect(held.personal).toMatchObject(
    ["Ana", "Bo"].map((speaker) => ({ speaker, at: "2026-03-14T21:31:00Z" })),
  );
});

test("WhatsApp's notices and stand-ins are left out, and captions are kept", async () => {
  const android = [
    'Ana changed the group name to "Trip: Rome"',
    "Bo: IMG-20260314-WA0001.jpg (Datei angehängt)\nThe view",
    "Bo: Se eliminó este mensaje.",
    'Bo "B" Li: 5 mg <Se editó este mensaje.>',
  ].map((line) => `14/03/2026, 21:31 - ${line}`);
  const ios = "\u200e[14/03/2026, 21:32:00] Bo: Look \u200eimage omitted";
  const { said } = await imported(fileOf("chat.txt", [...android, ios].join("\n")));
  expect(said).toEqual(["Bo: The view", 'Bo "B" Li: 5 mg', "Bo: Look"]);
});

test("Slack's attachments and blocks are kept, and a shared message is marked", async () => {
  const day = [
    {
      username: "CI",
      text: "",
      attachments: [{ text: "Failed", fields: [{ title: "Job", value: "lint" }] }],
    },
    { username: "CI", text: "", blocks: [{ type: "section", text: { type: "mrkdwn", text: "Fixed" } }] },
    { user: "Bo", text: "Never:", attachments: [{ is_share: true, author_name: "Ana", text: "drop it" }] },
    { user: "Bo", text: "See", attachments: [{ from_url: "https://example.com", text: "A preview" }] },
  ].map((message, n) => ({ type: "message", ts: `177348060${n}.000100`, ...message }));
  expect((await imported(fileOf("2026-03-14.json", day))).said).toEqual([
    "CI: Failed\nJob: lint",
    "CI: Fixed",
    "Bo: Never:\nForwarded from Ana:\n> drop it",
    "Bo: See",
  ]);
});

test("Telegram's struck-out and forwarded words are marked", async () => {
  const messages = [
    { from: "Ana", text: ["Go ", { type: "strikethrough", text: "Monday" }, " Tuesday"] },
    { from: "Ana", text: "I quit", forwarded_from: "Bo" },
  ];
  const { said } = await imported(fileOf("result.json", { messages }));
  expect(said).toEqual(["Ana: Go ~~Monday~~ Tuesday", "Ana: Forwarded from Bo:\n> I quit"]);
});

test("a transcript keeps what the user typed on rejecting a call", async () => {
  const rejected = (ending) => ({
    type: "user",
    sessionId: "s",
    message: {
      content: [
        {
          type: "tool_result",
          is_error: true,
          content: `The user doesn't want to proceed with this tool use. ${ending}`,
        },
      ],
    },
  });
  const transcript = lines(
    rejected("STOP what you are doing and wait for the user to tell you how to proceed."),
    rejected(
      "To tell you how to proceed, the user said:\nnever touch prod\n\nNote: The user's next message may",
    ),
  );
  expect((await imported(fileOf("s.jsonl", transcript))).said).toEqual(["user: never touch prod"]);
});

test("Claude's artifacts, projects and memories are kept, and other files are reported", async () => {
  const wrote = (input) => ({
    sender: "assistant",
    content: [{ type: "tool_use", name: "artifacts", input }],
  });
  const chat_messages = [
    wrote({ id: "plan", command: "create", title: "Plan", content: "Take 50 mg" }),
    wrote({ id: "plan", command: "update", old_str: "50", new_str: "5" }),
  ];
  const zip = await zipOf({
    "conversations.json": [{ uuid: "c", account: { uuid: "a" }, chat_messages }],
    "projects/p.json": {
      uuid: "p",
      creator: { uuid: "a" },
      prompt_template: "Use metric",
      docs: [{ filename: "a.md", content: "A file" }],
    },
    "memories.json": [
      { account_uuid: "a", conversations_memory: "Is vegan", project_memories: { p: "Bakes" } },
    ],
    "users.json": [],
    "upload.txt": "An upload",
  });
  const { held, receipt } = await imported(fileOf("claude.zip", zip));
  const texts = held["claude/a"].map(({ text }) => text);
  expect(texts.sort()).toEqual(["A file", "Bakes", "Is vegan", "Take 5 mg", "Use metric"]);
  expect(receipt.skipped.at(-1)).toMatchObject({ place: "claude.zip/upload.txt" });
});

test("a ChatGPT canvas is kept as its last edit left it", async () => {
  const calls = [
    ["create", { name: "Plan", type: "document", content: "Old" }],
    ["update", { updates: [{ pattern: ".*", replacement: "Take 50 mg.\nRest." }] }],
    ["update", { updates: [{ pattern: "\\d+ (mg)", replacement: "5 \\1 for $1" }] }],
    ["update", { updates: [{ pattern: "(", replacement: "" }] }],
  ];
  const nodes = calls.map(([verb, call], n) => ({
    parent: String(n - 1),
    message: {
      author: { role: "assistant" },
      recipient: `canmore.${verb}_textdoc`,
      content: { content_type: "code", text: JSON.stringify(call) },
    },
  }));
  const { said, receipt } = await imported(fileOf("chat.json", { id: "c", mapping: { ...nodes } }));
  expect(said).toEqual(["assistant: Take 5 mg for $1.\nRest."]);
  expect(receipt.skipped[0].reason).toBe("Edits of a canvas that could not be read: 1.");
});

test("an archive with a password is refused as such", async () => {
  const zip = await zipOf({ "conversations.json": [] });
  const flags = zip.indexOf("PK\x01\x02") + 8;
  zip[flags] |= 1;
  await expect(imported(fileOf("export.zip", zip))).rejects.toThrow("export.zip needs a password");
});
