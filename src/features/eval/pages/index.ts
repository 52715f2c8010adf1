import type { Page } from "../../../display/reports/types.ts";
import type { SavedReport } from "../saved.ts";
import { answersPage } from "./answers.ts";
import { judgePage } from "./judge.ts";
import { recallPage } from "./recall.ts";

export function pageOf(report: SavedReport): Page {
  if (report.kind === "answers") return answersPage(report);
  return report.kind === "judge" ? judgePage(report) : recallPage(report);
}
