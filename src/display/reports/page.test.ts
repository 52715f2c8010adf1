import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createDocument } from "@mixmark-io/domino";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../test/support/store.ts";
import { pageFile, renderPage } from "./page.ts";

const estimate = (mean, low, high) => ({ mean, low, high, count: 9 });

function pageSaying(text) {
  const row = { title: text, subtitle: text, status: { label: text, tone: "bad" } };
  const labelled = { [text]: text };
  return {
    title: text,
    subtitle: text,
    headlines: [{ label: text, value: text, note: text }],
    notices: [text],
    sections: [
      { title: text, note: text, heads: [text], rows: [[text, text]] },
      { title: text, series: [text], groups: [{ label: text, values: [estimate(0.5, 0.4, 0.6)] }] },
    ],
    settings: { [text]: labelled },
    list: { title: text, rows: [{ ...row, facets: labelled, details: labelled, texts: labelled }] },
  };
}

const all = (page, selector) => Array.from(createDocument(renderPage(page)).querySelectorAll(selector));

test("text stays text, wherever it stands", () => {
  const markup = `"'></title></script></pre><img src=x onerror=alert(1)> &amp;`;
  const shapeOf = (text) =>
    all(pageSaying(text), "*").map(({ tagName, attributes }) => [tagName, attributes.length]);
  expect(shapeOf(markup)).toEqual(shapeOf("plain"));
  expect(all(pageSaying(markup), "h1, pre").map(({ textContent }) => textContent)).toEqual([markup, markup]);
  expect(renderPage(pageSaying("plain"))).not.toMatch(/https?:|src=|href=|url\(/);
});

test("bars start at zero, on a scale that holds every interval", () => {
  const values = [estimate(-0.1, -0.2, 0), null, estimate(0.2, 0.1, 0.28)];
  const chart = { title: "", series: ["a", "b", "c"], groups: [{ label: "", values }] };
  const page = { title: "", settings: {}, sections: [chart] };
  expect(
    all(page, "text")
      .map(({ textContent }) => textContent)
      .join(" "),
  ).toBe("-0.2 -0.1 0 0.1 0.2 0.3");
  expect(all(page, "rect").map((bar) => [bar.getAttribute("x"), bar.getAttribute("width")])).toEqual([
    ["20%", "20%"],
    ["40%", "40%"],
  ]);
});

test("a page replaces an earlier page, and nothing else", async () => {
  const path = join(scratchFolder(), "report.html");
  for (const text of ["first", "second"]) await (await pageFile(path))(pageSaying(text));
  expect(readFileSync(path, "utf8")).toContain("<h1>second</h1>");
  writeFileSync(path, "<!doctype html><h1>Mine</h1>");
  await expect(pageFile(path)).rejects.toThrow("it holds something else");
});
