import type { Operation } from "../operation.ts";
import { createKey, listKeys, listScopes, revokeKey, whoami } from "./access.ts";
import { FOR_AGENTS } from "./agents.ts";
import { backup, restoreBackup } from "./backup.ts";
import { compareTexts, summariseText, weighTexts } from "./context.ts";
import { doctor } from "./doctor.ts";
import { evaluateBenchmark, evaluateQuestions } from "./eval.ts";
import { compareReports, writeReportPage } from "./eval-reports.ts";
import { profile, reinstate, related } from "./facts.ts";
import { JOBS } from "./jobs.ts";
import { LEARNING } from "./learn.ts";
import { environmentScope } from "./learn-jobs.ts";
import { check, indexVectors, reembed, status } from "./maintain.ts";
import { NOTES } from "./notes.ts";
import { promoteThread, rollBackPolicy, stopUsingPolicy, usePolicy } from "./policy.ts";
import { count, history, list, recall, show } from "./read.ts";
import { reportOfRun } from "./run-report.ts";
import { cancelRun, deleteRun, listRuns, resumeRun, showRun } from "./runs.ts";
import { STEERING } from "./steering.ts";
import { exportRecords, importRecords } from "./transfer.ts";
import { brief, relevant } from "./unasked.ts";
import { evaluateClaims, verify } from "./verify.ts";
import { WIKI_OPERATIONS } from "./wiki/index.ts";
import { forget, remember, retire, unretire } from "./write.ts";

/** The table that MCP tools and the reference are made from. */
export const OPERATIONS: readonly Operation[] = [
  remember,
  recall,
  list,
  count,
  show,
  history,
  retire,
  unretire,
  forget,
  ...STEERING,
  ...FOR_AGENTS,
  brief,
  relevant,
  ...NOTES,
  profile,
  related,
  reinstate,
  importRecords,
  exportRecords,
  status,
  check,
  backup,
  restoreBackup,
  reembed,
  indexVectors,
  verify,
  compareTexts,
  summariseText,
  weighTexts,
  doctor,
  listScopes,
  whoami,
  createKey,
  listKeys,
  revokeKey,
  listRuns,
  showRun,
  reportOfRun,
  resumeRun,
  cancelRun,
  deleteRun,
  ...LEARNING,
  environmentScope,
  ...JOBS,
  rollBackPolicy,
  usePolicy,
  stopUsingPolicy,
  promoteThread,
  ...WIKI_OPERATIONS,
  evaluateBenchmark,
  evaluateQuestions,
  evaluateClaims,
  writeReportPage,
  compareReports,
];
