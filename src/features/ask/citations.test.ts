import fc from "fast-check";
import { expect, it } from "vitest";
import { checkCitations } from "./citations.ts";

it("leaves in a text just the citations that it reports, and none that names no entry", () => {
  const piece = fc.constantFrom("Porto", " ", "[1]", "[9]", "[2, 9]", "[0; 3]", "[", "]", "7", "2", ",");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
      const { text, cited } = checkCitations(pieces.join(""), { context: "", entries: 3 });
      const left = [...text.matchAll(/\[(\d{1,9})\]/g)].map(([, number]) => Number(number));
      expect(new Set(left)).toEqual(new Set(cited));
      expect(cited.every((number) => number >= 1 && number <= 3)).toBe(true);
    }),
    { seed: 3, numRuns: 3000 },
  );
});
