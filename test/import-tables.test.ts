import { dirname } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fileOf, imported } from "./support/imports.ts";

const heldBy = async (name, content, options) =>
  (await imported(fileOf(name, content), options)).held.personal;

test.each([
  ["20260314", "2026-03-14T00:00:00Z"],
  ["20260314T093000Z", "2026-03-14T09:30:00Z"],
  ["202603140930", "2026-03-14T09:30:00Z"],
  ["46095", "2026-03-14T00:00:00Z"],
  ["46095.3958333333", "2026-03-14T09:30:00Z"],
  ["1773480600123456", "2026-03-14T09:30:00.123Z"],
  ["1773480600.5", "2026-03-14T09:30:00.500Z"],
  ["3/14/26 9:30 PM", "2026-03-14T21:30:00Z"],
  ["Sat 14.03.26", "2026-03-14T00:00:00Z"],
  ["14-Mar-26", "2026-03-14T00:00:00Z"],
  ["3/3/2026", "2026-03-03T00:00:00Z"],
  ["2026-03-14 09:30 CET", "2026-03-14T09:30:00+01:00"],
])("the date %s is %s", async (date, at) => {
  expect(await heldBy("chat.csv", `date,text\n${date},hello`)).toMatchObject([{ at }]);
});

test("a later row settles the order of day and month, and a row in the other order is a fault", async () => {
  const { held, receipt } = await imported(
    fileOf("chat.csv", "date,text\n03/04/2026,a\n25/04/2026,b\n04/26/2026,c"),
  );
  expect(held.personal.map(({ at }) => at.slice(0, 10))).toEqual(["2026-04-03", "2026-04-25"]);
  expect(receipt.skipped[0].reason).toBe(
    '"04/26/2026" is month-first, but the file is being read as day-first.',
  );
});

test.each([
  ["Timestamp (UTC),From,Message", "2026-03-14 10:00,Ana,hello", "2026-03-14T10:00:00Z"],
  [
    "Due Date,Date Sent,Sender Name,Message ID,Message Body",
    "2030-01-01,2026-03-14,Ana,7,hello",
    "2026-03-14T00:00:00Z",
  ],
  ["Time,Day,Posted By,Comment", "10:00,14/3/2026,Ana,hello", "2026-03-14T10:00:00Z"],
  ["Sent (UTC+2),author,text", "2026-03-14 10:00,Ana,hello", "2026-03-14T10:00:00+02:00"],
  ["Datum;Absender;Nachricht", "14.03.2026;Ana;hello", "2026-03-14T00:00:00Z"],
  ["Export,,\nNote:,internal use only,\ndate,speaker,text", "2026-03-14,Ana,hello", "2026-03-14T00:00:00Z"],
])("the header %j names the text, speaker and time", async (header, row, at) => {
  expect(await heldBy("chat.csv", `${header}\n${row}`)).toMatchObject([
    { text: "hello", speaker: "Ana", at },
  ]);
});

test("the receipt names the columns that were taken, and counts the rows with no date", async () => {
  const { receipt } = await imported(fileOf("chat.csv", "Date Sent,From,Body\n2026-03-14,Ana,a\n,Ben,b"));
  expect(receipt).toMatchObject({
    columns: { text: ["Body"], speaker: ["From"], at: ["Date Sent"] },
    undated: 1,
  });
});

test("no value is lost to a repeated, unnamed or look-alike column, or to rounding", async () => {
  const [row] = await heldBy("chat.csv", "text,text,,sources\nfirst,second,third,Reuters");
  expect(row.metadata).toEqual({ "text column 2": "second", "column 3": "third", sources: "Reuters" });
  const record = '{"text": 42, "speaker": 7, "post": 1234567890123456789}';
  for (const [name, content] of [
    ["a.jsonl", record],
    ["a.json", `[${record}]`],
  ])
    expect(await heldBy(name, content)).toMatchObject([
      { text: "42", speaker: "7", metadata: { post: "1234567890123456789" } },
    ]);
});

test.each([
  ["utf-16le", Buffer.from("\ufefftext\r\nCafé at 5 €", "utf16le"), "Café at 5 €"],
  ["windows-1252", Buffer.from("date,speaker,text\r\n2026-03-14,Ana,Caf\xe9 at 5", "latin1"), "Café at 5"],
  [
    "windows-1252",
    Buffer.from(`text,n\n${"plain,1\n".repeat(2)}${" ".repeat(70_000)}It\x92s fine,2`, "latin1"),
    "It’s fine",
  ],
])("a table in %s is read, and the receipt says so", async (encoding, bytes, text) => {
  const { held, receipt } = await imported(fileOf("chat.csv", bytes));
  expect([held.personal.at(-1).text, receipt.encodings]).toEqual([text, [encoding]]);
});

test("an encoding that is given is not guessed", async () => {
  const bytes = Buffer.from("text\nk\xf9\xf2", "latin1");
  expect(await heldBy("chat.csv", bytes, { encoding: "windows-1250" })).toMatchObject([{ text: "kůň" }]);
});

test("rows keep their speakers whether their cells are quoted rightly or typed with stray quotes", async () => {
  const words = fc.array(fc.constantFrom('"', 'say "hi"', '27"', "plain", "a b"), {
    minLength: 1,
    maxLength: 3,
  });
  const typed = words
    .map((each) => ({ cell: `${each.join(" ")}.` }))
    .map(({ cell }) => ({ cell, isQuoted: false }));
  const quoted = words.map((each) => ({ cell: `${each.join(",\n\t")}.`, isQuoted: true }));
  const table = fc.tuple(
    fc.constantFrom(",", "\t", ";"),
    fc.array(fc.oneof(typed, quoted), { minLength: 1, maxLength: 6 }),
  );
  await fc.assert(
    fc.asyncProperty(table, async ([delimiter, rows]) => {
      const lines = rows.map(({ cell, isQuoted }, n) =>
        [`2026-03-1${n}`, `s${n}`, isQuoted ? `"${cell.replaceAll('"', '""')}"` : cell].join(delimiter),
      );
      const { said } = await imported(
        fileOf("chat.csv", [["date", "speaker", "text"].join(delimiter), ...lines].join("\n")),
      );
      expect(said).toEqual(rows.map(({ cell }, n) => `s${n}: ${cell}`));
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("a quoted text in the first column may run over lines", async () => {
  const { said } = await imported(fileOf("chat.csv", 'text,speaker,date\n"two\nlines",Ana,2026-03-14'));
  expect(said).toEqual(["Ana: two\nlines"]);
});

test("a quote that opens one row and another that ends a later one do not merge them", async () => {
  const rows = ["speaker\ttext", 'Ana\t"Be brave, she said', "Bob\tsecond", 'Cy\tmy screen is 27"'];
  const { said } = await imported(fileOf("chat.tsv", rows.join("\n")));
  expect(said).toEqual(rows.slice(1).map((row) => row.replace("\t", ": ")));
});

test.each([
  ["14. März 2026", "2026-03-14T00:00:00Z"],
  ["sábado, 14 de marzo de 2026", "2026-03-14T00:00:00Z"],
  ["14 mars 2026 à 9h30", "2026-03-14T09:30:00Z"],
  ["14 марта 2026 г., 21:30", "2026-03-14T21:30:00Z"],
  ["14/03/2026 9:30 p. m.", "2026-03-14T21:30:00Z"],
  ["14.03.26, 12:05 nachts", "2026-03-14T00:05:00Z"],
  ["2026년 3월 14일 오후 11:30", "2026-03-14T23:30:00Z"],
  ["2026. 3. 14. 오전 12:30", "2026-03-14T00:30:00Z"],
  ["2026年3月14日 下午3:30", "2026-03-14T15:30:00Z"],
  ["١٤/٣/٢٠٢٦، ٩:٣٠ م", "2026-03-14T21:30:00Z"],
  ["99/03/14", "1999-03-14T00:00:00Z"],
  ["2026-03-08 03:30 America/New_York", "2026-03-08T03:30:00-04:00"],
  [{ _seconds: 1773480600, _nanoseconds: 5e8 }, "2026-03-14T09:30:00.500Z"],
  [{ $date: { $numberLong: "1773480600000" } }, "2026-03-14T09:30:00.000Z"],
])("the time %j is %s", async (date, at) => {
  expect(await heldBy("chat.json", [{ date, text: "hello" }])).toMatchObject([{ at }]);
});

test.each([
  ["31/02/2026 9:30 PM", "is not a real date"],
  ["14 listopada 2026", "is not a real date"],
  ["14/03/2026 9:30 blorp", "is not a real date"],
  ["2026-03-14 09:30 Mars/Olympus", "has an unknown time zone"],
])("the time %s is refused, and quoted as it was written", async (date, problem) => {
  await expect(heldBy("chat.json", [{ date, text: "hello" }])).rejects.toThrow(`"${date}" ${problem}`);
});

test("short dates that may well have their year first are not guessed at", async () => {
  const table = "date,text\n26/03/14,a\n26/03/15,b\n26/04/01,c";
  const days = async (...given) => (await heldBy("chat.csv", ...given)).map(({ at }) => at.slice(0, 10));
  await expect(days(table)).rejects.toThrow("--dates day-first or --dates year-first");
  expect(await days(table, { dates: "year-first" })).toEqual(["2026-03-14", "2026-03-15", "2026-04-01"]);
  expect(await days("date,text\n25/03/24,a\n26/03/24,b")).toEqual(["2024-03-25", "2024-03-26"]);
});

test.each([
  [
    "a.csv",
    "Date,Time,Timezone,Name,Text\n2026-01-14,21:30,Asia/Tokyo,Ana,hi",
    { at: "2026-01-14T21:30:00+09:00" },
  ],
  ["a.csv", "Time (UTC),Timezone,Text\n2026-01-14 21:30,Asia/Tokyo,hi", { at: "2026-01-14T21:30:00Z" }],
  ["a.csv", "Year,Month,Day,Time,Text\n2026,March,14,9:30,hi", { at: "2026-03-14T09:30:00Z" }],
  ["a.csv", "日時,名前,メッセージ\n2026/3/14 9:30,田中,はい", { speaker: "田中" }],
  ["a.csv", "text,Deleted\nkept,FALSCH\ngone,WAHR", { text: "kept" }],
  ["a.csv", 'speaker, text\nAna, "Hello, world"', { text: "Hello, world" }],
  ["a.csv", 'speaker,text\n"Ana","A \\"no\\", then\n\\"yes\\""', { text: 'A "no", then\n"yes"' }],
  ["a.csv", 'text,speaker\n"C:\\dir\\",Ana', { text: "C:\\dir\\", speaker: "Ana" }],
  ["a.csv", Buffer.from("speaker,text\rRen\x8e,Caf\x8e at noon", "latin1"), { speaker: "René" }],
  ["a.txt", Buffer.from("\ufeffspeaker\ttext\r\nAna\thi\r\n", "utf16le"), { speaker: "Ana", text: "hi" }],
  ["a.txt", "Note, to self\nBuy milk, eggs", { kind: "document" }],
  ["a.json", { data: { messages: [{ author: "Ana", content: "hi" }] } }, { speaker: "Ana", text: "hi" }],
])("%s, case %#, gives one memory", async (name, content, memory) => {
  expect(await heldBy(name, content)).toMatchObject([memory]);
});

test("every list of an object is read or reported", async () => {
  const lists = { messages: [{ text: "a" }], notes: [{ text: "b" }], drafts: [{ text: "c" }] };
  const { held, receipt } = await imported(fileOf("all.json", lists));
  expect(held.personal.map(({ text }) => text).sort()).toEqual(["a", "b"]);
  expect(receipt.skipped).toMatchObject([{ reason: expect.stringContaining('"drafts" was not read') }]);
});

test.each([
  ["a.csv", "2026-03-14,Ana,Hello\n2026-03-15,user,Note\n2026-03-16,Cy,Bye", "If it has no header"],
  ["a.csv", "Ana,Hello\nBo,Note\nCy,Bye", "If it has no header"],
  ["a.json.gz", gzipSync("[]"), "is compressed with gzip"],
  ["a.xlsx", "PK\x03\x04\0\0", "Save a workbook as CSV"],
])("%s, case %#, is refused with its cause", async (name, content, cause) => {
  await expect(heldBy(name, content)).rejects.toThrow(cause);
});

test("notes are dated by TOML front matter, and by names whose order the folder shows", async () => {
  const folder = dirname(fileOf("hugo.md", "+++\ndate = 2026-03-01\n+++\nA post"));
  for (const name of ["03-04-2026", "14-04-2026", "May 2nd, 2026"]) fileOf(`${name}.md`, name, folder);
  const days = (await imported(folder)).held.personal.map(({ at }) => at.slice(0, 10));
  expect(days.sort()).toEqual(["2026-03-01", "2026-04-03", "2026-04-14", "2026-05-02"]);
});
