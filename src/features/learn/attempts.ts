import { BethinkError } from "../../core/errors.ts";
import type { Json, Memory, Timestamp } from "../../core/memory.ts";
import type { Draft } from "../../memory/draft.ts";
import type { Reader } from "../../store/database.ts";
import { shorten } from "./shorten.ts";

export const ATTEMPT = "attempt";

/** `halted` is an attempt that ran out of steps. */
export type Outcome = "success" | "failure" | "halted";

/** What happened in one try at a task. */
export interface AttemptDetails {
  task: string;
  outcome: Outcome;
  /** The agent's thoughts, actions and observations. */
  trajectory: string;
  reflection: string | null;
}

export interface Attempt extends AttemptDetails {
  id: string;
  scope: string;
  at: Timestamp;
  /** These are null unless `gather` made the attempt. The first try is retry 0. */
  environment: string | null;
  run: string | null;
  taskId: string | null;
  retry: number | null;
}

export function attemptDraft(details: AttemptDetails, metadata: Record<string, Json> = {}): Draft {
  return { kind: ATTEMPT, text: formatAttempt(details), metadata: { ...metadata, outcome: details.outcome } };
}

/**
 * Parses an attempt from a memory. If the text has no labels, all of it is the task. The outcome is a failure
 * unless the metadata says otherwise.
 */
export function attemptOf({ id, scope, at, text, metadata }: Memory): Attempt {
  const parts = parseSections(text);
  const { outcome, environment = null, run = null, taskId = null, retry = null } = metadata;
  return {
    id,
    scope,
    at,
    task: parts.get("Task") ?? text,
    outcome: outcome === "success" || outcome === "halted" ? outcome : "failure",
    trajectory: parts.get("Steps") ?? "",
    reflection: parts.get("Reflection") ?? null,
    ...({ environment, run, taskId, retry } as Pick<Attempt, "environment" | "run" | "taskId" | "retry">),
  };
}

/** Newest first. */
export async function listAttempts(
  reader: Reader,
  scope: string,
  { limit, after, ...wanted }: { limit: number; after?: string; outcome?: Outcome; run?: string },
): Promise<Attempt[]> {
  const metadata = Object.fromEntries(Object.entries(wanted).filter(([, value]) => value !== undefined));
  const filter = { now: Date.now(), kind: [ATTEMPT], metadata };
  return (await reader.list(scope, filter, { limit, after })).map(attemptOf);
}

/** Lists all attempts by task, so the order does not depend on which of a run's tasks finished first. */
export async function allAttempts(reader: Reader, scope: string): Promise<Attempt[]> {
  const newestFirst = await listAttempts(reader, scope, { limit: Number.MAX_SAFE_INTEGER });
  return newestFirst.reverse().sort((a, b) => Number(a.task > b.task) - Number(a.task < b.task));
}

/** Equal for two wordings of a task that differ only in letter case and spacing. */
export function taskKey(task: string): string {
  return task.normalize().toLowerCase().replace(/\s+/g, " ").trim();
}

/** An attempt for a prompt, in at most this many characters. */
export function retold(details: AttemptDetails, characters: number): string {
  return shorten(formatAttempt(details), characters);
}

export function noSuchAttempt(id: string): BethinkError {
  return new BethinkError(
    "not_found",
    `There is no attempt ${JSON.stringify(id)}. \`bethink learn attempts\` lists them.`,
  );
}

/**
 * Formats the whole attempt as text, so that recall can find any part of it. Continuation lines are indented,
 * so that none can be mistaken for a label.
 */
function formatAttempt({ task, outcome, trajectory, reflection }: AttemptDetails): string {
  return Object.entries({ Task: task, Steps: trajectory, Outcome: outcome, Reflection: reflection })
    .flatMap(([label, part]) => (part ? `${label}: ${part.replaceAll("\n", "\n  ")}` : []))
    .join("\n");
}

function parseSections(text: string): Map<string, string> {
  return new Map(
    text.split(/\n(?! {2})/).map((section) => {
      const [label] = section.split(": ", 1);
      return [label, section.slice(label.length + 2).replaceAll("\n  ", "\n")];
    }),
  );
}
