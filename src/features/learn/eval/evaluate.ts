import { fingerprint } from "../../../core/digest.ts";
import { BethinkError } from "../../../core/errors.ts";
import type { Chat } from "../../../runs/chat.ts";
import { unlessRefused } from "../../../runs/refusals.ts";
import type { Run } from "../../../runs/run.ts";
import { inParallel } from "../../../runs/steps.ts";
import type { Database } from "../../../store/database.ts";
import { type Actor, act } from "../act.ts";
import { type Attempt, allAttempts } from "../attempts.ts";
import type { Environment, Task } from "../environments/environment.ts";
import { listLessons } from "../lessons.ts";
import { scopeOfEnvironment } from "../scopes.ts";
import type { OpenScratch } from "../scratch.ts";
import { type Fold, foldsOf } from "./folds.ts";
import { briefer, extractAfresh } from "./memory.ts";
import { type Condition, type Evaluation, type FoldLessons, scoresOf, type Trial } from "./results.ts";

export interface Experiment {
  run: Run;
  database: Database;
  openScratch: OpenScratch;
  environment: Environment;
  actor: Actor;
  extractor: Chat;
  /** If this is empty, the evaluation only extracts each fold's lessons. */
  conditions: Condition[];
  design: { folds: number; seed: number; budget: number; cap: number; effort: "fast" | "normal" };
  /** Whatever else shapes an attempt, such as the text that tools search. */
  setting: unknown;
  /** Finished evaluations, whose lessons and trials are reused where their inputs are the same. */
  earlier: Evaluation[];
}

/** The gathered attempts, and the first versions of the lessons transferred from other environments. */
interface Experience {
  attempts: Attempt[];
  inherited: string[];
}

/** Attempts each held-out task once under each condition, with only what other tasks taught. */
export async function evaluate(experiment: Experiment, tasks: Task[]): Promise<Evaluation> {
  const { run, environment, actor, extractor, conditions, design, earlier } = experiment;
  const { attempts, inherited } = await run.step("experience", () => loadExperience(experiment));
  const folds = foldsOf(tasks, attempts, design);
  const needsMemory = conditions.length === 0 || conditions.some((condition) => condition !== "none");
  if (needsMemory && inherited.length === 0) requireTraining(folds, environment.name);

  const learned = await inParallel(run, folds, (fold, place) => learn(experiment, fold, place, inherited));
  const planned = folds.flatMap((fold, place) => plan(experiment, fold, place, learned[place]));
  const known = new Map(earlier.flatMap(({ trials }) => trials).map((trial) => [trial.key, trial]));
  let done = 0;
  const unscored = new Map<string, string>();
  const attempted = await inParallel(run, planned, async ({ key, taskId, fold, attempt }) => {
    const outcome = await unlessRefused(run, key, async () => known.get(key) ?? attempt());
    await run.report({ task: "Evaluating", done: ++done, total: planned.length, unit: "items" });
    if ("value" in outcome) return [{ ...outcome.value, fold }];
    unscored.set(taskId, outcome.refusal.message);
    return [];
  });
  // The conditions are compared task by task, so a task that one of them lacks is left out of all.
  const trials = attempted.flat().filter(({ taskId }) => !unscored.has(taskId));

  const { chat, protocol, maxSteps } = actor;
  return {
    environment: environment.name,
    settings: {
      actor: chat.name,
      extractor: extractor.name,
      protocol,
      maxSteps,
      tasks: tasks.length,
      ...design,
    },
    scores: scoresOf(trials),
    folds: learned,
    trials,
    reused: planned.filter(({ key }) => known.has(key)).length,
    errors: [...unscored].map(([task, error]) => ({ task, error })),
  };
}

async function loadExperience({ run, database, environment }: Experiment): Promise<Experience> {
  const scope = scopeOfEnvironment(environment.name);
  const [attempts, lessons] = await database.read(
    async (reader) => [await allAttempts(reader, scope), await listLessons(reader, scope)] as const,
  );
  const transferred = lessons.filter(({ origin }) => origin === "transferred");
  await run.restOn([...attempts, ...transferred]);
  return { attempts, inherited: transferred.map(({ history }) => history[0].text).sort() };
}

function requireTraining(folds: Fold[], environment: string): void {
  if (folds.every(({ training }) => training.length > 0)) return;
  throw new BethinkError(
    "invalid",
    `A fold has nothing to learn from: ${environment} has no attempts at tasks other than those held out. ` +
      "Run `bethink learn gather` first. A task that shares its id or words with one held out does not count.",
  );
}

async function learn(
  { extractor, conditions, design: { cap }, earlier }: Experiment,
  { heldOut, training }: Fold,
  place: number,
  inherited: string[],
): Promise<FoldLessons> {
  const key = fingerprint([training.map(({ id }) => id), inherited, extractor.name, cap]);
  const isNeeded = conditions.length === 0 || conditions.includes("lessons") || conditions.includes("both");
  const known = earlier.flatMap(({ folds }) => folds).find((fold) => fold.key === key && fold.lessons);
  const lessons = isNeeded
    ? (known?.lessons ?? (await extractAfresh(extractor, `extract/${place}`, training, { inherited, cap })))
    : null;
  return { key, heldOut: heldOut.length, trainingAttempts: training.length, lessons };
}

function plan(
  { run, environment, actor, conditions, design, setting, openScratch }: Experiment,
  { heldOut, training }: Fold,
  place: number,
  { lessons }: FoldLessons,
): { key: string; taskId: string; fold: number; attempt(): Promise<Trial> }[] {
  const { budget, effort } = design;
  const brief = briefer({ lessons: lessons ?? [], training }, { budget, effort, openScratch });
  const examples = training.map(({ id }) => id);
  const memories = { lessons: [lessons], examples: [examples], both: [lessons, examples] };
  const fold = place + 1;
  return conditions.flatMap((condition) => {
    const memory = condition !== "none" && [memories[condition], budget, effort];
    const shared = fingerprint([setting, actor.chat.name, actor.protocol, actor.maxSteps, condition, memory]);
    return heldOut.map((task) => {
      const key = fingerprint([shared, task]);
      async function attempt(): Promise<Trial> {
        const briefing = await run.step(`${key}/briefing`, () => brief(task.text, condition));
        const performance = await act(actor, key, environment, { task, briefing });
        return { key, taskId: task.id, fold, condition, briefing, ...performance };
      }
      return { key, taskId: task.id, fold, attempt };
    });
  });
}
