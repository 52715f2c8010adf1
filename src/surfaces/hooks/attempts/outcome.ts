/** Decides which steps of a command line failed and which passed. Without evidence, a step did neither. */
import type { CommandRun } from "../event.ts";
import type { Step } from "./shell.ts";

/** A test runner's, compiler's or build tool's own report that it failed. */
const REPORTS_FAILURE = anyOf([
  /\b[1-9]\d* (tests? |examples? |specs? )?(failed|failing|failures?|errors?)\b/,
  /^\W*(FAIL|FAILED|FAILURES?|not ok)\b/,
  /^\W*fail [1-9]|\b(Failures|Errors|Failed): +[1-9]|\bBUILD FAIL/,
  /\berror( TS\d+|\[E\d+\])|^npm (ERR!|error)|ELIFECYCLE|^make.*\*\*\*/,
  /\b[Ee]xit(ed)?( with)?( code| status)?[:=]? ?[1-9]/,
  /\bKeyboardInterrupt\b|^\W*Interrupted\b|^Killed$|\b[Cc]overage failure|\bthreshold\b.* not met|does not meet.* threshold/,
]);
const RAN_NOTHING = /\bno tests? (to run|ran|found|files)|\b0 (passed|passing)\b|^Ran 0 tests/i;
/** An error that may have ended the program, or may only have been logged by it. */
const ERROR = anyOf([
  /^\s*(Uncaught )?[\w.]*(Error|Exception)\b( \[\w+\])?:/,
  /^Traceback \(|^panic:|\bpanicked at|Segmentation fault/,
  /(^|: )(error|ERROR|fatal|fatal error):|^\S+\.go:\d+:\d+: /,
  /command not found|: not found$|: No such file or directory|: Permission denied/,
]);
const REPORTS_SUCCESS = anyOf([
  /\b[1-9]\d* (tests? )?(passed|passing)\b|^\W*pass [1-9]|\b[1-9]\d* \w+, 0 failures/,
  /^(OK|PASS)\b|^ok\s+\S+\s+(\d|\(cached)|\bAll (tests|checks) passed|\bPassed!/,
  /\bBUILD SUCCESS|\bBuild succeeded|\b[Cc]ompiled successfully|\bbuilt in \d|^\s*Finished .*target/,
  /^Successfully (built|installed)|^added \d+ packages?|\bFound 0 errors|^Success: no issues/,
]);
/** These keep the end of an output, where a failure is reported. */
const KEEPS_THE_END = /^(tail|tee|cat)$/;
/** These print nothing when they work, so the output is not theirs. */
const SILENT = /^(rm|mkdir|cp|mv|touch|chmod|ln|sed)$/;

export interface Outcome {
  /** At least one of these failed. */
  failed: Step[];
  /** All of these passed. */
  passed: Step[];
}

export function outcomeOf(steps: Step[], { output, exitedZero }: CommandRun): Outcome {
  const deciding = exitedZero === undefined ? [] : steps.filter((step) => step.decidesStatus);
  const masked = steps.filter((step) => !deciding.includes(step) && !SILENT.test(step.words[0]));
  if (exitedZero === false && deciding.length > 0) return { failed: deciding, passed: [] };
  const verdict = verdictOf(output);
  if (verdict === "idle") return { failed: [], passed: [] };
  if (verdict === "failed") return { failed: masked, passed: [] };
  const isShown = masked.length === 1 && showsSuccess(masked[0], verdict, exitedZero);
  return { failed: [], passed: isShown ? [...deciding, ...masked] : deciding };
}

type Verdict = "failed" | "passed" | "idle" | "empty" | "unclear";

function verdictOf(output: string): Verdict {
  const lines = output.split("\n");
  if (lines.some((line) => REPORTS_FAILURE.test(line))) return "failed";
  const last = lines.findLast(
    (line) => (REPORTS_SUCCESS.test(line) && !RAN_NOTHING.test(line)) || ERROR.test(line),
  );
  if (last !== undefined) return ERROR.test(last) ? "failed" : "passed";
  if (lines.some((line) => RAN_NOTHING.test(line))) return "idle";
  // A package manager echoes the script that it runs.
  return lines.every((line) => /^(\s*$|> )/.test(line)) ? "empty" : "unclear";
}

/** A compiler or linter that has nothing to report prints nothing, so no output at all is evidence too. */
function showsSuccess({ words, filters, redirected }: Step, verdict: Verdict, exitedZero?: boolean): boolean {
  if (verdict === "passed") return filters.every((filter) => KEEPS_THE_END.test(filter));
  const wouldShowErrors = filters.every((filter) => filter === "head" || KEEPS_THE_END.test(filter));
  const hasEnded = exitedZero === true && words[0] !== "timeout";
  return verdict === "empty" && filters.length > 0 && wouldShowErrors && hasEnded && !redirected;
}

function anyOf(patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"));
}
