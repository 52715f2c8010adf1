import * as z from "zod/mini";
import { optional, path } from "../../../operations/fields.ts";
import { operation } from "../../../operations/operation.ts";
import type { Comparison } from "../compare.ts";

export const writeReportPage = operation({
  name: "eval-report",
  description:
    "Writes an evaluation's report as one HTML page, with charts and a list of questions to filter.",
  input: z.strictObject({
    report: path.check(z.describe("The report, as JSON.")),
    out: optional(path, "The page. By default beside the report, with the same name."),
  }),
  access: "read",
  local: true,
  async handle({ report, out = `${report.replace(/\.json$/i, "")}.html` }): Promise<{ page: string }> {
    const { readReport } = await import("../saved.ts");
    const { pageOf } = await import("../pages/index.ts");
    const { pageFile } = await import("../../../display/reports/page.ts");
    const page = pageOf(await readReport(report));
    await (await pageFile(out))(page);
    return { page: out };
  },
  command: {
    usage: "eval report <report>",
    summary: "write a report as an HTML page, with charts and a list of questions",
    examples: ["bethink eval report report.json"],
    store: "unused",
  },
  print: ({ page }) => `Wrote ${page}.`,
});

export const compareReports = operation({
  name: "eval-compare",
  description: "Gives the differences between two evaluations, paired by question, with their intervals.",
  input: z.strictObject({
    a: path.check(z.describe("The report to compare against.")),
    b: path.check(z.describe("The other report.")),
    out: optional(path, "Also write the comparison to this file, as an HTML page."),
  }),
  access: "read",
  local: true,
  async handle({ a, b, out }): Promise<Comparison> {
    const { readScores } = await import("../saved.ts");
    const { compare } = await import("../compare.ts");
    const { comparisonPage } = await import("../pages/comparison.ts");
    const { pageFile } = await import("../../../display/reports/page.ts");
    const comparison = compare(await readScores(a), await readScores(b));
    if (out !== undefined) await (await pageFile(out))(comparisonPage(comparison));
    return comparison;
  },
  command: {
    usage: "eval compare <a> <b>",
    summary: "the differences between two reports, paired by question",
    examples: ["bethink eval compare bm25.json report.json"],
    store: "unused",
  },
  async print(comparison) {
    const { comparisonPage } = await import("../pages/comparison.ts");
    return (await import("../../../display/reports/text.ts")).renderText(comparisonPage(comparison));
  },
});
