/** What a wiki with no chat model makes of its sources, and how their own text is searched. */
import { expect, test } from "vitest";
import { bytesOf, times } from "./support/store.ts";
import { BRIDGE, scratchWiki } from "./support/wiki.ts";

const filler = (count) =>
  times(count, (n) => `Rule ${n} of the yard says that the tools go back on their hooks. `.repeat(6).trim());
const DEEP = "The spare key to the boathouse hangs behind the tide clock.";
const HANDBOOK = ["# Handbook", ...filler(50), DEEP, ...filler(5).map((text) => `Also: ${text}`)].join(
  "\n\n",
);
const ASKED = "Where does the spare key to the boathouse hang?";

test("a passage that no page quotes is found, cited to its place and marked", async () => {
  const { wiki, scope, add, everything } = await scratchWiki();
  await add(HANDBOOK);
  await wiki.compile();
  expect(await everything()).not.toContain("boathouse");
  const [hit] = (await wiki.search(ASKED)).items;
  expect(hit).toMatchObject({ page: "text/Handbook.md", review: "unreviewed" });
  expect(hit.source.citations[0]).toMatch(/^\w{6}-\w{5}$/);
  expect((await wiki.get(hit.page, { from: hit.from, to: hit.to })).text).toContain(DEEP);
  expect((await scope.recall(ASKED)).context).toContain(`(unreviewed source text) Handbook\n  ${DEEP}`);
  expect((await wiki.ask(ASKED)).answer).toContain("tide clock");
});

test("a source's text is never handed over unasked, even if it came after an earlier prompt", async () => {
  const { scope, add } = await scratchWiki();
  await scope.remember("The boathouse key was copied in May.");
  const handed = async () => (await scope.relevant(ASKED, { minRelevance: 0 })).items.map(({ kind }) => kind);
  expect(await handed()).toEqual(["note"]);
  await add(HANDBOOK);
  expect((await scope.recall(ASKED)).items[0].kind).toBe("wiki-source");
  expect(await handed()).toEqual(["note"]);
  await scope.retire((await scope.remember("A note that makes the selection anew.")).id);
  expect(await handed()).toEqual(["note"]);
  expect((await scope.brief()).text).not.toContain("tide clock");
});

test("a source's passages follow its changes, and leave the store with it", async () => {
  const { wiki, store, path, write } = await scratchWiki();
  write("raw/handbook.md", HANDBOOK);
  await wiki.compile();
  write("raw/handbook.md", HANDBOOK.replace("tide clock", "barometer"));
  await wiki.compile();
  const found = (await wiki.search(ASKED)).items.map(({ text }) => text).join();
  expect([found.includes("barometer"), found.includes("tide clock")]).toEqual([true, false]);
  await wiki.remove("Handbook");
  expect((await wiki.search(ASKED)).items).toEqual([]);
  await store.close();
  expect(bytesOf(path)).not.toContain("barometer");
});

test("what a page quotes is not given twice", async () => {
  const { wiki, add } = await scratchWiki();
  await add(BRIDGE);
  await wiki.compile();
  const { items } = await wiki.search("How wide is the deck?");
  expect(items.filter(({ text }) => text.includes("49 metres")).map(({ page }) => page)).toEqual([
    "wiki/sources/Harbour Bridge.md",
  ]);
});

test("a row of a long table is found with its head, and an answer with its question", async () => {
  const { wiki, add } = await scratchWiki();
  const rows = times(90, (n) => `| Berth ${n} | ${n === 77 ? "Kittiwake" : "vacant"} |`);
  await add(
    `# Moorings\n\n| Place | Boat |\n| --- | --- |\n${rows.join("\n")}`,
    "# FAQ\n\nMay dogs come aboard?\n\nYes, always.\n\nMay I smoke on deck?\n\nNo, never.",
  );
  expect((await wiki.search("Kittiwake")).items[0].text).toMatch(/^\| Place \| Boat.*Berth 77/s);
  expect((await wiki.search("smoke")).items[0].text).toBe("May I smoke on deck?\nNo, never.");
});

test("a question is quoted only above its own answer, and images are not quoted", async () => {
  const { wiki, add, said, read } = await scratchWiki();
  const passages = [
    "# Ferry FAQ",
    "[![Build passing](https://example.com/b.svg)](https://example.com)",
    '<p align="center"><img src="logo.png" alt="Logo"></p>',
    "May dogs come aboard?",
    "Yes.",
    "How do I book?",
    "```sh\nferry book\n```",
    "It costs nothing.",
    "May cats come aboard?",
    "Yes.",
    "- Bring a basket. It must close.\n- Bring water.",
  ];
  await add(passages.join("\n\n"));
  await wiki.compile();
  expect((await said("Ferry FAQ")).slice(0, 4)).toEqual([
    "May dogs come aboard?",
    "Yes.",
    "May cats come aboard?",
    "Yes.",
  ]);
  expect(read("wiki/sources/Ferry FAQ.md").replace(/\[\^.*?\]/g, "")).toContain(
    "- Bring a basket. It must close.\n- Bring water.",
  );
});

test("a long source's page has its outline, and each section's leading passage whole", async () => {
  const { wiki, add, read } = await scratchWiki();
  const chapter = (n) => [`## Chapter ${n}`, `Chapter ${n} opens here. It goes on here.`, ...filler(8)];
  await add(["# Manual", ...times(40, chapter).flat()].join("\n\n"));
  await wiki.compile();
  const page = read("wiki/sources/Manual.md").replace(/\[\^.*?\]/g, "");
  for (const n of [0, 39])
    expect(page).toContain(`## Chapter ${n}\n\nChapter ${n} opens here. It goes on here.`);
  expect(page).not.toContain("Rule 7");
});

const PACKER = [
  "# Tools",
  "squash reads a file and needs 64 MiB for it. The API is stable, and the API has no globals.",
  "By default, squash keeps the name of the file. With 8 MiB it is slower. The API returns a number.",
  "Squash was written by Ingrid Moberg. It needs 2 MiB to unpack, and the API checks that.",
  "Ingrid maintains it to this day, and answers questions about the API.",
].join("\n\n");

test("entity pages are for what several passages are about, under all their forms", async () => {
  const { wiki, add, said } = await scratchWiki();
  await add(PACKER);
  await wiki.compile();
  expect((await wiki.pages()).map(({ title }) => title)).toEqual(["Ingrid Moberg", "squash", "Tools"]);
  expect(await said("Ingrid Moberg")).toHaveLength(2);
});

test.each([
  ["before", "wiki/sources/Squash.md"],
  ["after", "wiki/entities/squash.md"],
])("a source named after a subject shares its page, if it comes %s the others", async (order, page) => {
  const { wiki, add, said } = await scratchWiki();
  const texts = ["# Squash\n\nIts files end in a checksum of four bytes.", PACKER];
  for (const text of order === "before" ? texts : texts.toReversed()) {
    await add(text);
    await wiki.compile();
  }
  expect((await wiki.pages()).map((each) => each.page).filter((each) => /squash/i.test(each))).toEqual([
    page,
  ]);
  expect((await said(page)).join(" ")).toMatch(/(?=.*four bytes)(?=.*keeps the name)/);
  expect((await wiki.lint()).findings).toEqual([]);
});

test("a FAQ's own entry comes first, and not the one after it", async () => {
  const { wiki, add } = await scratchWiki();
  const entries = [
    ["Can I return an opened item?", "No. Opened items cannot be returned."],
    ["Do you ship to Canada?", "Yes, within five days."],
    ["Can I pay by cheque?", "No. We take cards only."],
    ["How long is the warranty?", "Two years from delivery."],
  ];
  await add(["# Shop", ...entries.map(([asked, answer]) => `## ${asked}\n\n${answer}`)].join("\n\n"));
  await wiki.compile();
  for (const [asked, answer] of entries) expect((await wiki.search(asked)).items[0].text).toContain(answer);
});

test("what a source calls false is not quoted on its subject's page", async () => {
  const { wiki, add, said } = await scratchWiki();
  await add(`${PACKER}\n\n## Rumours\n\nThese are all false:\n\nsquash loses the last byte of each file.`);
  await wiki.compile();
  expect((await said("squash")).join(" ")).toMatch(/^(?!.*loses).*keeps the name/);
});
