import fc from "fast-check";
import { expect, test } from "vitest";
import { exactMatch, tokenF1 } from "./scores.ts";

test.each([
  ["The Eiffel Tower.", "eiffel  tower", true],
  ["“Noor’s”", "Noor's", true],
  ["$1,200", "1200", true],
  ["1.5", "15", false],
  ["-4", "4", false],
  ["C#", "C", false],
  ["A", "a.", true],
  ["the", "A", false],
  ["", "?", false],
])("exactMatch(%j, %j) is %j", (answer, gold, expected) => {
  expect(exactMatch(answer, gold)).toBe(expected);
});

test.each([
  ["a red kiln", "the kiln", 2 / 3],
  ["kiln kiln kiln", "kiln", 1 / 2],
  ["北京市", "北京", 4 / 5],
  ["", "", 0],
])("tokenF1(%j, %j) is %d", (answer, gold, expected) => {
  expect(tokenF1(answer, gold)).toBeCloseTo(expected);
});

test("F1 is symmetric, at most 1, and 1 for an exact match", () => {
  const text = fc.array(fc.constantFrom("the", "Kiln", "kiln,", "1.5", "北")).map((words) => words.join(" "));
  const holds = fc.property(text, text, (a, b) => {
    expect(tokenF1(a, b)).toBe(tokenF1(b, a));
    expect(tokenF1(a, b)).toBeLessThanOrEqual(1);
    if (exactMatch(a, b)) expect(tokenF1(a, b)).toBe(1);
  });
  fc.assert(holds, { seed: 1 });
});
