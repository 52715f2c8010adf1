import { outputFile } from "../../display/reports/file.ts";

const REPORT_START = /^\{\s*"dataset":/;

/**
 * Checks a path, and gives the function that writes a report to it. Only an earlier report is overwritten.
 */
export async function reportFile(path: string): Promise<(report: { dataset: string }) => Promise<void>> {
  const write = await outputFile(path, (start) => REPORT_START.test(start));
  return (report) => write(`${JSON.stringify(report, null, 2)}\n`);
}
