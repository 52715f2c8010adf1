import { compareTexts, summariseText, weighTexts } from "../features/agent/operations.ts";
import { FOR_AGENTS } from "../features/capture/operations.ts";
import { profile, reinstate, related } from "../features/consolidate/operations.ts";
import { evaluateBenchmark, evaluateQuestions } from "../features/eval/operations/recall.ts";
import { compareReports, writeReportPage } from "../features/eval/operations/reports.ts";
import { createKey, listKeys, listScopes, revokeKey, whoami } from "../features/keys/operations.ts";
import { LEARNING } from "../features/learn/operations/lessons.ts";
import { environmentScope } from "../features/learn/operations/runs.ts";
import { backup, restoreBackup } from "../features/maintenance/operations/backup.ts";
import { doctor } from "../features/maintenance/operations/doctor.ts";
import { check, indexVectors, reembed, status } from "../features/maintenance/operations/store.ts";
import { count, history, list, recall, show } from "../features/memories/operations/read.ts";
import { forget, remember, retire, unretire } from "../features/memories/operations/write.ts";
import {
  promoteThread,
  rollBackPolicy,
  stopUsingPolicy,
  usePolicy,
} from "../features/policy/operations/training.ts";
import { STEERING } from "../features/steering/operations.ts";
import { exportRecords, importRecords } from "../features/transfer/operations.ts";
import { NOTES } from "../features/unasked/operations/notes.ts";
import { brief, relevant } from "../features/unasked/operations/prompts.ts";
import { evaluateClaims, verify } from "../features/verify/operations.ts";
import { WIKI_OPERATIONS } from "../features/wiki/operations/index.ts";
import type { Operation } from "../operations/operation.ts";
import { JOBS } from "./operations/jobs.ts";
import { reportOfRun } from "./operations/run-report.ts";
import { cancelRun, deleteRun, listRuns, resumeRun, showRun } from "./runs/operations.ts";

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
