import fc from "fast-check";
import { expect, test } from "vitest";
import { holdsQuotation, wordingOf } from "../pages/inline.ts";
import { outlineOf } from "../pages/sentences.ts";
import { findingsOf, IMPORTANCES, VERDICTS } from "./verdict.ts";

const SEEDED = { seed: 9, numRuns: 1000 };

test("no markup hides a word of a page from both the reviewer and the rules for labels", () => {
  const piece = fc.constantFrom(
    ...'word¦ ¦. ¦\n¦\n\n¦# ¦> ¦- ¦1. ¦|¦| - |¦```¦~~~¦`¦*¦"¦[[¦]]¦<¦---¦\\¦    ¦[^aaaaaa-aaaaa]¦: '.split(
      "¦",
    ),
  );
  const markup = fc.array(piece, { maxLength: 8 }).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(markup, markup, (before, after) => {
      const { sentences, labels } = outlineOf(`---\ntitle: T\n---\n\n${before}Smuggled${after}`);
      // A page's footnotes are written anew by code.
      fc.pre(!/^\[\^aaaaaa-aaaaa\]:.*Smuggled/m.test(`${before}Smuggled`));
      expect([...sentences, ...labels].map(({ written }) => written).join()).toContain("Smuggled");
    }),
    SEEDED,
  );
});

test("any run of a source's words is a quotation of it, and none is once a word is changed", () => {
  const words = fc.array(fc.constantFrom("steel", "is", "not", "patient,", "49", "4.9", "it's", "Quill"), {
    minLength: 1,
  });
  fc.assert(
    fc.property(words, words, words, fc.nat(), (before, quoted, after, place) => {
      const source = wordingOf([...before, ...quoted, ...after].join(" "));
      expect(holdsQuotation(source, `"${quoted.join(" ")}"`)).toBe(true);
      for (const other of ["iron", "9", "4", "pat"])
        expect(holdsQuotation(source, `"${quoted.with(place % quoted.length, other).join(" ")}"`)).toBe(
          false,
        );
    }),
    SEEDED,
  );
});

test("a review that vetoes a draft still does when one more of its claims is found false", () => {
  const sentence = fc.nat(30).map((line) => ({ page: "a.md", line, text: `Sentence ${line}.` }));
  const judged = fc.record({
    verdict: fc.oneof({ arbitrary: fc.constant("supported"), weight: 12 }, fc.constantFrom(...VERDICTS)),
    critical: fc.boolean(),
  });
  const claims = fc.array(fc.tuple(sentence, judged), { minLength: 1, maxLength: 50, size: "max" });
  const points = fc.array(
    fc.record({ importance: fc.constantFrom(...IMPORTANCES), coveredBy: fc.array(sentence) }),
  );
  fc.assert(
    fc.property(claims, points, fc.nat(), (pairs, points, pick) => {
      const vetoes = (claims) =>
        findingsOf({ claims, points, overwrites: [], injections: [], duplicates: [], notes: [] }).some(
          ({ severity }) => severity !== "warning",
        );
      const before = pairs.map(([said, verdict]) => ({ ...said, ...verdict }));
      const place = pick % before.length;
      const after = before.with(place, { ...before[place], verdict: "contradicted" });
      fc.pre(vetoes(before) || before[place].critical);
      expect(vetoes(after)).toBe(true);
    }),
    { ...SEEDED, numRuns: 300 },
  );
});
