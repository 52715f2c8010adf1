/** Finds, in an agent's use of tools, a command that failed and what made it pass. */
import { stripVTControlCharacters } from "node:util";
import { clipped } from "../../../features/capture/quotes.ts";
import type { CommandRun } from "../event.ts";
import { outcomeOf } from "./outcome.ts";
import { isRetry } from "./retry.ts";
import { type Invocation, stepsOf } from "./shell.ts";

const MOST_CHANGES = 12;
const ERROR_CHARACTERS = 800;
/** Only the two ends of a longer output are read. */
const OUTPUT_CHARACTERS = 20_000;
/** Blank lines, stack frames and a package manager's echo of its script. */
const SAYS_LITTLE = /^(\s*$|\s+at .*[:(]|> |\s*\^+$|Exit code \d+$|Node\.js v)/;
const LEAVES_WORK =
  /\bgit (stash(?! (pop|apply|list|show|drop))|bisect|(checkout|switch) (?!-|\S+ -- |\S*\.\w*(\s|`|$)))/;
const RESUMES_WORK = /^Edited |\bgit (stash (pop|apply)|bisect reset|(checkout|switch) -(\s|`|$))/;

export interface Failure {
  /** The programs that failed, without the pipes and redirections around them. */
  command: string;
  invocations: Invocation[];
  error: string;
}

/** A conversation's working notes. */
export type ToolUse = { failure: Failure } | { change: string } | { fixed: Failure };

export interface OpenFailure extends Failure {
  /** The commands and edits made since the failure. */
  changes: string[];
}

export interface Attempt {
  task: string;
  trajectory: string;
}

export function openFailures(uses: ToolUse[]): OpenFailure[] {
  const open = new Map<string, OpenFailure>();
  const keyOf = ({ invocations }: Failure): string => JSON.stringify(invocations);
  for (const use of uses) {
    if ("fixed" in use) open.delete(keyOf(use.fixed));
    if ("failure" in use && !open.has(keyOf(use.failure)))
      open.set(keyOf(use.failure), { ...use.failure, changes: [] });
    if ("change" in use) for (const { changes } of open.values()) changes.push(use.change);
  }
  return [...open.values()];
}

/** What a command adds to the working notes, and the attempts that it shows to have succeeded. */
export async function judgeCommand(
  run: CommandRun,
  folder: string,
  open: OpenFailure[],
  redact: (text: string) => Promise<string>,
): Promise<{ uses: ToolUse[]; attempts: Attempt[] }> {
  const output = stripVTControlCharacters(withinLength(run.output, OUTPUT_CHARACTERS));
  const judge = (command: string): ReturnType<typeof outcomeOf> =>
    outcomeOf(stepsOf(command, folder), { ...run, output });
  // Most commands fail at nothing and fix nothing, and need not wait for the redactor to load.
  if (open.length === 0 && judge(run.command).failed.length === 0) return { uses: [], attempts: [] };
  const command = await redact(run.command);
  const { failed, passed } = judge(command);
  if (failed.length > 0) {
    const invocations = failed.map(({ words, folder }) => ({ words, folder }));
    const failure = { command: spell(failed), invocations, error: gistOf(await redact(output)) };
    return { uses: [{ failure }], attempts: [] };
  }
  const fixed = open.filter(
    ({ invocations, error, changes }) =>
      invocations.every((each) => passed.some((later) => isRetry(each, error, later))) &&
      !ranOnOtherCode(changes, command),
  );
  const steps = stepsOf(command, folder);
  const isRerun = (step: Invocation): boolean =>
    open.some(({ invocations }) => invocations.some((each) => spell([each]) === spell([step])));
  const changed = !steps.every(isRerun) || /^(cat|echo|printf) .*>/.test(command);
  const uses = [
    ...fixed.map(({ changes: _changes, ...failure }) => ({ fixed: failure })),
    ...(changed ? [{ change: `Ran \`${clipped(command)}\`` }] : []),
  ];
  // A command that passes with nothing changed has passed by chance, which teaches nothing.
  const taught = fixed.filter(({ changes }) => changed || changes.length > 0);
  return { uses, attempts: taught.map((failure) => attemptAt(failure, changed ? command : failure.command)) };
}

/** An agent often sets its work aside, to see whether a failure was there before. A pass then fixes nothing. */
function ranOnOtherCode(changes: string[], command: string): boolean {
  const last = changes.findLast((change) => LEAVES_WORK.test(change) || RESUMES_WORK.test(change)) ?? "";
  const isAway = LEAVES_WORK.test(last) && !RESUMES_WORK.test(last);
  return LEAVES_WORK.test(command) || (isAway && !RESUMES_WORK.test(command));
}

function attemptAt({ command, error, changes }: OpenFailure, passing: string): Attempt {
  const lines = [
    `\`${clipped(command)}\` failed: ${error}`,
    ...[...new Set(changes)].slice(-MOST_CHANGES),
    `\`${clipped(passing)}\` passed.`,
  ];
  return { task: `Make \`${clipped(command)}\` pass`, trajectory: lines.join("\n") };
}

function spell(invocations: Invocation[]): string {
  const quoted = (word: string): string => (/\s/.test(word) ? JSON.stringify(word) : word);
  return invocations
    .map(({ words }) => (words.length > 1 ? words.map(quoted) : words).join(" "))
    .join(" && ");
}

function gistOf(output: string): string {
  const lines = output.split("\n").filter((line) => !SAYS_LITTLE.test(line));
  return withinLength(lines.join("\n") || output.trim(), ERROR_CHARACTERS);
}

/** Shortens a long text to its start and its end, which say the most of an error. */
function withinLength(text: string, characters: number): string {
  const half = characters / 2;
  return text.length <= characters ? text : `${text.slice(0, half)} … ${text.slice(-half)}`.toWellFormed();
}
