/** Finds, in an agent's use of tools, a command that failed and what made it pass. */
import { clipped } from "../../features/capture/quotes.ts";

const MOST_STEPS = 12;
const ERROR_CHARACTERS = 800;
/** Read-only commands, which are ignored: they fail when they find nothing, and never fix anything. */
const ONLY_LOOKS =
  /^(ls|cat|grep|rg|find|head|tail|which|test|diff|wc|pwd|echo|sed -n|git (status|diff|log|show|grep))\b/;

export type ToolUse =
  { failed: string; error: string } | { ran: string } | { edited: string } | { fixed: string };

export interface Failure {
  command: string;
  error: string;
  /** The commands and edits made since the failure. */
  steps: string[];
}

export function matters(command: string): boolean {
  return !ONLY_LOOKS.test(command.replace(/^cd \S+ && /, ""));
}

/** Shortens a long error to its start and its end, which are the most informative parts. */
export function gistOf(error: string): string {
  const half = ERROR_CHARACTERS / 2;
  return error.length <= ERROR_CHARACTERS
    ? error
    : `${error.slice(0, half)} … ${error.slice(-half)}`.toWellFormed();
}

export function openFailures(uses: ToolUse[]): Failure[] {
  const open = new Map<string, Failure>();
  for (const use of uses) {
    if ("fixed" in use) open.delete(use.fixed);
    else if ("failed" in use)
      open.set(use.failed, open.get(use.failed) ?? { command: use.failed, error: use.error, steps: [] });
    else
      for (const { steps } of open.values())
        steps.push("ran" in use ? `Ran \`${clipped(use.ran)}\`` : `Edited ${use.edited}`);
  }
  return [...open.values()];
}

/** Whether `ran` retries a failure: the same command, perhaps with more words or another program. */
export function isRetryOf({ command }: Failure, ran: string): boolean {
  const [before, now] = [command, ran].map((each) => each.trim().split(/\s+/));
  return (
    before.every((word) => now.includes(word)) ||
    (before.length > 1 && before.slice(1).join() === now.slice(1).join())
  );
}

/** Describes a fix as an attempt. Returns undefined if nothing changed, as a chance pass teaches nothing. */
export function attemptAt(
  { command, error, steps }: Failure,
  ran: string,
): { task: string; trajectory: string } | undefined {
  if (steps.length === 0 && ran === command) return undefined;
  const lines = [
    `\`${clipped(command)}\` failed: ${error}`,
    ...[...new Set(steps)].slice(-MOST_STEPS),
    `\`${clipped(ran)}\` passed.`,
  ];
  return { task: `Make \`${clipped(command)}\` pass`, trajectory: lines.join("\n") };
}
