import fc from "fast-check";
import { expect, it } from "vitest";
import { loadTokenCounter } from "../core/text/tokens.ts";
import { entryBody, fit, render } from "./context.ts";

const countTokens = await loadTokenCounter();
let passages = 0;

function entry(text, speaker = null, at = "2026-05-08T00:30:00+09:00") {
  const tokens = countTokens(entryBody(speaker, text));
  return { text, entry: { passage: passages++, speaker, at, time: Date.parse(at), tokens } };
}

const awkward = fc
  .array(
    fc.oneof(
      fc.string({ unit: "binary", maxLength: 4 }),
      fc.constantFrom(
        "\n",
        "\r",
        "\u2028",
        " ",
        "/",
        "'s",
        "[",
        "]",
        "[2]",
        "1",
        "<|endoftext|>",
        "Fri 8 May 2026",
      ),
    ),
  )
  .map((pieces) => pieces.join(""));
const date = fc.date({ min: new Date("0001-01-01"), max: new Date("9999-01-01"), noInvalidDate: true });
const entries = fc.array(
  fc
    .tuple(
      awkward,
      fc.option(awkward),
      fc.option(
        date.map((each) => each.toISOString()),
        { nil: undefined },
      ),
    )
    .map((fields) => entry(...fields)),
);

it("lists entries in order of time, under the speaker's own date", () => {
  const ranked = [entry("Which part?", "Ben", "2026-05-09T10:00:00Z"), entry("I moved.\n\nTo Porto.", "Ana")];
  expect(render(ranked).context).toBe(
    "Fri 8 May 2026\n[2] Ana: I moved.\n  To Porto.\nSat 9 May 2026\n[1] Ben: Which part?\n",
  );
});

it("knows its exact size, and stays within any budget", () => {
  fc.assert(
    fc.property(entries, fc.nat(300), (ranked, budget) => {
      const { context, tokens } = render(fit(ranked, 200, budget));
      expect(tokens).toBe(countTokens(context));
      expect(tokens).toBeLessThanOrEqual(budget);
    }),
    { seed: 7, numRuns: 500 },
  );
});

it("knows its size past a thousand entries and days", () => {
  const many = Array.from({ length: 1200 }, (_, n) => entry("hi", null, new Date(n * 2e9).toISOString()));
  const { context, tokens } = render(many);
  expect(tokens).toBe(countTokens(context));
});

it("lets no text forge a heading, an entry or a citation", () => {
  fc.assert(
    fc.property(entries, (ranked) => {
      const { context } = render(ranked);
      const days = new Set(ranked.map(({ entry }) => entry.at.slice(0, 10)));
      expect(context.match(/\[\d+\]/g) ?? []).toHaveLength(ranked.length);
      expect(context.match(/^\S/gm) ?? []).toHaveLength(ranked.length + days.size);
    }),
    { seed: 7, numRuns: 300 },
  );
});

it("passes over an entry that is too large for a smaller one", () => {
  const ranked = [entry("first"), entry("long ".repeat(100)), entry("third")];
  expect(fit(ranked, 10, 40).map(({ text }) => text)).toEqual(["first", "third"]);
});
