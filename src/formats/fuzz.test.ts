/** Each parser that is written here, on the pieces that it looks for in any order. */
import fc from "fast-check";
import { expect, it } from "vitest";
import { BethinkError } from "../core/errors.ts";
import { datesIn } from "../core/text/dates.ts";
import { splitSentences } from "../core/text/sentences.ts";
import { parseTime } from "../core/time.ts";
import { readDocument } from "./documents/index.ts";
import { readImportStream } from "./imports/index.ts";
import { parseJson } from "./json.ts";

const SEEDED = { seed: 11, numRuns: 300 };
const COMMON = ["word", "Name", " ", "\n", "\n\n", "\r\n", ". ", "北京。", "😀", "\t", "é", "12"];

const jumbleOf = (...pieces) =>
  fc.array(fc.constantFrom(...COMMON, ...pieces), { maxLength: 40, size: "max" }).map((all) => all.join(""));
const split = (pieces) => pieces.split("¦");

it.each([
  ["a.md", "---\n¦title: ¦# ¦===¦> ¦- ¦1. ¦```¦<div>¦[^a]: ¦[a]: b¦  ¦\\¦|¦*a¦&b¦: ¦[¦{"],
  ["a.txt", `===¦---¦- ¦(a) ¦-\n¦12:05 ¦Ana: ¦   ¦${"a long line of words ".repeat(3)}`],
  [
    "a.vtt",
    "WEBVTT¦NOTE ¦\n\n00:01.000 --> 00:02.000\n¦1:00:00,5¦ --> ¦<v Ana>¦</v>¦{\\an8}¦&amp;¦&#1114112;¦<",
  ],
  [
    "a.html",
    "<p>¦</p>¦<table>¦<tr>¦<td colspan=99>¦<th>¦<li>¦<ol start=x>¦<pre>¦<h1>¦<title>¦<sup>¦<br>¦<!--",
  ],
])("%s gives well-formed text with marks in order, or is refused for what it is", async (name, pieces) => {
  await fc.assert(
    fc.asyncProperty(jumbleOf(...split(pieces)), async (source) => {
      const read = await readDocument(Buffer.from(source), { name }).catch((error) => error);
      // "Corrupt" is what a reader's own crash is reported as.
      if (read instanceof BethinkError) return void expect(read.message).not.toContain("is corrupt");
      expect(read.text.isWellFormed() && read.title !== "").toBe(true);
      const starts = read.marks.map(({ start }) => start);
      expect(starts).toEqual(starts.filter((start) => start <= read.text.length).sort((a, b) => a - b));
    }),
    { ...SEEDED, numRuns: name.endsWith("html") ? 40 : SEEDED.numRuns },
  );
});

const QUOTED = (text) => `"${text.replaceAll('"', '""')}"`;

it.each([
  ["a.csv", (texts) => `speaker,text\n${texts.map((text) => `Ana,${QUOTED(text)}`).join("\r\n")}`],
  ["a.json", (texts) => JSON.stringify({ messages: texts.map((text) => ({ text })) }, null, 1)],
  ["a.jsonl", (texts) => texts.map((text) => JSON.stringify({ text })).join("\n")],
])("%s gives back the texts that were put in it, wherever its bytes are cut", async (name, write) => {
  const text = jumbleOf(...split('"¦,¦;¦\\¦{¦]¦text¦\ufeff')).map((middle) => `<${middle}>`);
  await fc.assert(
    fc.asyncProperty(
      fc.array(text, { minLength: 1 }),
      fc.integer({ min: 16, max: 99 }),
      async (texts, size) => {
        const bytes = Buffer.from(write(texts));
        async function* chunks() {
          for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size);
        }
        const read = [];
        for await (const { message } of readImportStream(chunks(), name, {})) read.push(message.text);
        expect(read).toEqual(texts);
      },
    ),
    { ...SEEDED, numRuns: 100 },
  );
});

it("takes no bracket in a string for nesting", () => {
  const text = jumbleOf("[".repeat(150), "{", '"', "\\");
  fc.assert(
    fc.property(fc.array(text), (texts) => void expect(parseJson(JSON.stringify(texts), "")).toEqual(texts)),
    SEEDED,
  );
});

it("finds sentences that are in order and leave out nothing but white space", () => {
  fc.assert(
    fc.property(jumbleOf(...split('Dr.¦U.S.¦?¦!¦"¦)¦…¦3.5¦- ¦e.g.')), (text) => {
      const sentences = splitSentences(text).map(({ start, end }) => text.slice(start, end));
      expect(sentences.join("").replace(/\s/g, "")).toBe(text.replace(/\s/g, ""));
    }),
    SEEDED,
  );
});

it("makes real periods of the dates in any text, and a real time or a refusal of any value", () => {
  const piece = fc.constantFrom(
    ...split("last ¦next ¦week ¦month ¦years ¦days ¦ago ¦in ¦May ¦Feb ¦friday ¦31 ¦0 ¦99999999 ¦2026 ¦0000"),
    ...split("2026-02-30¦2026-05-08¦9999-12-31¦T¦24:00¦13:56¦+99¦Z¦pm¦, "),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 5 }), (pieces) => {
      const text = pieces.join("");
      for (const { since, until } of datesIn(text, "2026-05-08T00:30:00+09:00"))
        expect(since).toBeLessThan(until);
      try {
        expect(Date.parse(parseTime(text))).not.toBeNaN();
      } catch (error) {
        if (!(error instanceof BethinkError)) throw error;
      }
    }),
    { ...SEEDED, numRuns: 2000 },
  );
});
