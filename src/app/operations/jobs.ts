import { ask } from "../../features/ask/operations.ts";
import { consolidate } from "../../features/consolidate/operations.ts";
import { evaluateAnswers } from "../../features/eval/operations/answers.ts";
import { evaluateJudge, rejudgeAnswers } from "../../features/eval/operations/judge.ts";
import { LEARNING_JOBS } from "../../features/learn/operations/runs.ts";
import { evaluatePolicy, exportPolicySteps, trainPolicy } from "../../features/policy/operations/training.ts";
import { WIKI_JOBS } from "../../features/wiki/operations/index.ts";
import type { Operation } from "../../operations/operation.ts";

/** The operations whose runs `runs resume` can go on with. A run's kind is its operation's name. */
export const JOBS: readonly Operation[] = [
  ask,
  consolidate,
  ...LEARNING_JOBS,
  evaluateAnswers,
  evaluateJudge,
  rejudgeAnswers,
  ...WIKI_JOBS,
  trainPolicy,
  evaluatePolicy,
  exportPolicySteps,
];
