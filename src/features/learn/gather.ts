import { DEFAULTS, prepare } from "../../memory/draft.ts";
import type { MemoryServices } from "../../memory/services.ts";
import { ModelError } from "../../models/chat/types.ts";
import type { Chat } from "../../runs/chat.ts";
import type { Run } from "../../runs/run.ts";
import { inParallel } from "../../runs/steps.ts";
import { type Actor, act } from "./act.ts";
import { type AttemptDetails, attemptDraft, type Outcome } from "./attempts.ts";
import type { Environment, Task } from "./environments/environment.ts";
import { briefingOf, reflect } from "./reflect.ts";
import { scopeOfEnvironment } from "./scopes.ts";

export interface Gathering {
  run: Run;
  services: MemoryServices;
  environment: Environment;
  actor: Actor;
  reflector: Chat;
  retries: number;
}

export interface Gathered {
  environment: string;
  scope: string;
  tasks: number;
  solved: number;
  /** The outcomes of the first attempts, then of the first retries, and so on. */
  byRetry: Record<Outcome, number>[];
  /** Tasks that were left unfinished because the model refused them, or they overflowed its context. */
  errors: { task: string; error: string }[];
}

interface TaskResult {
  outcomes: Outcome[];
  error?: string;
}

/** Tries each task until it succeeds or its retries run out, and stores every attempt. */
export async function gather(gathering: Gathering, tasks: Task[]): Promise<Gathered> {
  const { run, environment } = gathering;
  const scope = scopeOfEnvironment(environment.name);
  let done = 0;
  const results = await inParallel(run, tasks, async (task, place) => {
    const result = await attemptWithRetries(gathering, `task/${place}`, task);
    await run.report({ task: "Gathering", done: ++done, total: tasks.length, unit: "items" });
    return result;
  });
  return {
    environment: environment.name,
    scope,
    tasks: tasks.length,
    solved: results.filter(({ outcomes }) => outcomes.includes("success")).length,
    byRetry: countByRetry(results),
    errors: results.flatMap(({ error }, place) => (error ? { task: tasks[place].id, error } : [])),
  };
}

async function attemptWithRetries(gathering: Gathering, taskKey: string, task: Task): Promise<TaskResult> {
  const { environment, actor, reflector, retries } = gathering;
  const outcomes: Outcome[] = [];
  const earlier: string[] = [];
  try {
    for (let retry = 0; retry <= retries && !outcomes.includes("success"); retry++) {
      const key = `${taskKey}/${retry}`;
      const attempt = await act(actor, `${key}/act`, environment, { task, briefing: briefingOf(earlier) });
      const reflection =
        attempt.outcome === "success"
          ? null
          : await reflect(reflector, `${key}/reflect`, environment, { attempt, earlier });
      await store(gathering, `${key}/store`, { ...attempt, reflection }, { taskId: task.id, retry });
      outcomes.push(attempt.outcome);
      if (reflection) earlier.push(reflection);
    }
    return { outcomes };
  } catch (error) {
    // It would overflow or be refused again on every resume, so it must not hold up the other tasks.
    if (error instanceof ModelError && error.isAboutRequest) return { outcomes, error: error.message };
    throw error;
  }
}

async function store(
  { run, services: { redacts }, environment: { name } }: Gathering,
  key: string,
  details: AttemptDetails,
  place: { taskId: string; retry: number },
): Promise<void> {
  const draft = attemptDraft(details, { ...place, environment: name, run: run.id });
  const row = await prepare(scopeOfEnvironment(name), draft, { inherited: DEFAULTS, redacts });
  await run.commit(key, async (writer) => {
    await writer.insert(row, row.passages);
    // The journal holds the same words, and must go when the attempt is forgotten.
    await writer.journal.restOn(run.id, [row.memory]);
  });
}

function countByRetry(results: TaskResult[]): Gathered["byRetry"] {
  const rows: Gathered["byRetry"] = [];
  for (const { outcomes } of results) {
    for (const [retry, outcome] of outcomes.entries()) {
      rows[retry] ??= { success: 0, failure: 0, halted: 0 };
      rows[retry][outcome]++;
    }
  }
  return rows;
}
