import fc from "fast-check";
import { expect, test } from "vitest";
import { passagesIn, renderPassages } from "../sources/passages.ts";
import { fileNameFor, isWellPlaced, pagePath } from "../vault/layout.ts";
import { asText, plain } from "./inline.ts";
import { reviseSentences } from "./rewrite.ts";
import { sentencesOf } from "./sentences.ts";
import { withoutLinks } from "./upkeep.ts";

const SEEDED = { seed: 5, numRuns: 500 };
const [A, B] = ["[^aaaaaa-aaaaa]", "[^bbbbbb-bbbbb]"];
const PIECES = [
  "word",
  "Name",
  " ",
  " ",
  ". ",
  "\n",
  "\n\n",
  "*",
  "_",
  "`",
  "```",
  "[[",
  "]]",
  "[",
  "](",
  ")",
  "|",
  "# ",
  "> ",
  "- ",
  '"',
  "\\",
  "<",
  "^abcde",
  "北京。",
  "1. ",
  "---",
];
const markup = (pieces) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 40 }).map((parts) => parts.join(""));

test.each([
  [`Dr. Quill came.${A} she left.${B}`, ["Dr. Quill came.", "she left."]],
  [`It opened${A}. It closed ${B}.`, ["It opened.", "It closed ."]],
  [`- He said "Go. Now."${A}`, ['He said "Go. Now."']],
  [`See [[wiki/topics/U.S. Steel|the firm]] and **\`a. B\`**.${A}`, ["See the firm and a. B."]],
  [`| Year | Event |\n| --- | --- |\n| 1932 | Opened. Cheers.${A} |`, ["| 1932 | Opened. Cheers. |"]],
  ["## Heading\n\n- [[One]] · [[Two]]\n\n---", []],
])("the sentences of %j", (page, sentences) => {
  expect(sentencesOf(page).map(({ text }) => text)).toEqual(sentences);
});

test("a sentence goes with the line, table and section that it leaves empty, and nothing else does", () => {
  const page = `---\ntitle: T\n---\n\nOne.${A} Two.${B}\n\n## Mine\n\n## Gone\n\n| a |\n| - |\n| x${A} |\n\n### Too\n\n- Three.${A}\n\n## Kept\n\n- Four.${B}\n- Five.${A}\n- Six.\n`;
  const revised = reviseSentences(page, ({ citations }) =>
    citations.includes("aaaaaa-aaaaa") ? null : citations,
  );
  expect(revised).toBe(`---\ntitle: T\n---\n\nTwo.${B}\n\n## Mine\n\n## Kept\n\n- Four.${B}\n- Six.\n`);
});

test("a dead link leaves its words in a sentence, and nothing in a line of links", () => {
  const page = `Ask [[Gone|her]].${A}\n\n[[Gone]] · [[Here]] · [[Gone]]\n\n## See\n\n- [[Gone]]\n`;
  expect(withoutLinks(page, (target) => target === "Gone")).toBe(`Ask her.${A}\n\n[[Here]]\n`);
});

test("keeping every sentence changes no page", () => {
  fc.assert(
    fc.property(
      markup([...PIECES, A, B]),
      (page) => reviseSentences(page, ({ citations }) => citations) === page,
    ),
    SEEDED,
  );
});

test("any text can be shown as it is", () => {
  const line = markup([...PIECES.filter((piece) => !piece.includes("\n")), A, "%%", "$", "&amp;"]);
  fc.assert(
    fc.property(line, (text) => plain(asText(text)) === text.trim()),
    SEEDED,
  );
});

test("a source's passages hold all its words, and any title makes a sound path", () => {
  const letters = (text) => text.replace(/\P{L}/gu, "");
  fc.assert(
    fc.property(markup(PIECES), (text) => {
      const passages = passagesIn(
        `---\ntitle: T\n---\n\n${renderPassages({ title: "T", format: "text", text, marks: [] })}`,
        "key",
      );
      expect(letters(passages.map((passage) => passage.text).join(""))).toBe(letters(text));
      expect(isWellPlaced(pagePath("source", fileNameFor(text)))).toBe(true);
    }),
    SEEDED,
  );
});

test("a sentence of a PDF is cited with the page that it begins on", () => {
  const text = "One begins here. Two runs over the page. Three is after.";
  const marks = [
    { start: 0, label: "p. 1" },
    { start: text.indexOf("over"), label: "p. 2" },
  ];
  expect(passagesIn(renderPassages({ title: "T", format: "pdf", text, marks }), "key")).toMatchObject([
    { text: "One begins here. Two runs over the page.", label: "p. 1" },
    { text: "Three is after.", label: "p. 2" },
  ]);
});

test("citations on a line of their own belong to the block above, and go or stay with it", () => {
  const [first, second] = ["aaaaaa-aaaaa", "bbbbbb-bbbbb"];
  const page = `Run it.[^${first}]\n\n\`\`\`\nls\n\`\`\`\n[^${second}]\n\n> Done\n> [^${first}]\n`;
  expect(sentencesOf(page).map(({ text, citations }) => [text, ...citations])).toEqual([
    ["Run it.", first],
    ["ls", second],
    ["Done", first],
  ]);
  const without = (lost) =>
    reviseSentences(page, ({ citations }) => (citations.includes(lost) ? null : citations));
  expect(without(first)).toBe(`\`\`\`\nls\n\`\`\`\n[^${second}]\n`);
  expect(without(second)).toBe(`Run it.[^${first}]\n\n> Done\n> [^${first}]\n`);
});
