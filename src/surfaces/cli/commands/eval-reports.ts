import type { Command } from "commander";
import { examples, nonEmpty } from "../options.ts";
import { withoutStore } from "../with-store.ts";

interface PageFlags {
  out?: string;
}

export function addEvalReports(group: Command): void {
  group
    .command("report")
    .description("write a report as an HTML page, with charts and a list of questions")
    .argument("<report>", "what --out wrote", nonEmpty)
    .option("--out <file>", "the page (default: beside the report)", nonEmpty)
    .addHelpText("after", examples("bethink eval report report.json"))
    .action(report);
  group
    .command("compare")
    .description("the differences between two reports, paired by question")
    .argument("<a>", "the report to compare against", nonEmpty)
    .argument("<b>", "the other report", nonEmpty)
    .option("--out <file>", "also write an HTML page", nonEmpty)
    .addHelpText("after", examples("bethink eval compare bm25.json report.json"))
    .action(compare);
}

async function report(report: string, { out }: PageFlags, command: Command): Promise<void> {
  const { writeReportPage } = await import("../../../features/eval/operations/reports.ts");
  await withoutStore(command, async ({ call, print }) =>
    print(await call(writeReportPage, { report, out }), ({ page }) => `Wrote ${page}.`),
  );
}

async function compare(a: string, b: string, { out }: PageFlags, command: Command): Promise<void> {
  const { compareReports } = await import("../../../features/eval/operations/reports.ts");
  const { comparisonPage } = await import("../../../features/eval/pages/comparison.ts");
  const { renderText } = await import("../../../display/reports/text.ts");
  await withoutStore(command, async ({ call, print }) =>
    print(await call(compareReports, { a, b, out }), (comparison) => renderText(comparisonPage(comparison))),
  );
}
