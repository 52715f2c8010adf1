/** Starts the learning workflows as runs, with their models, environments and scratch stores. */
import { BethinkError } from "../../core/errors.ts";
import { pageFile } from "../../display/reports/page.ts";
import { asRun } from "../../operations/as-run.ts";
import type { Context } from "../../operations/operation.ts";
import type { Chat } from "../../runs/chat.ts";
import { OWN_STEPS, type Run } from "../../runs/run.ts";
import type { Role, RunInput } from "../../services/chat-choice.ts";
import type { Chats } from "../../services/chats.ts";
import { openScratchStore } from "../../services/scratch.ts";
import type { Services } from "../../services/services.ts";
import type { Actor } from "./act.ts";
import type { CheckedEnvironment } from "./environments/checked.ts";
import type { Task } from "./environments/environment.ts";
import { type EnvironmentSource, inEnvironment, loadTasks } from "./environments/open.ts";
import { type Experiment, evaluate } from "./eval/evaluate.ts";
import { pageOf } from "./eval/page.ts";
import { CONDITIONS, type Condition, type Evaluation } from "./eval/results.ts";
import { type Extracted, extract } from "./extract.ts";
import { type Gathered, gather } from "./gather.ts";
import { orLarger } from "./larger.ts";
import { scopeOfEnvironment } from "./scopes.ts";
import type { OpenScratch } from "./scratch.ts";
import { type Transferred, transfer } from "./transfer.ts";

type Ran<Result> = Promise<Result & { run: string }>;

interface Acting extends EnvironmentSource, RunInput {
  tasks?: string;
  limit?: number;
  steps: number;
  protocol: Actor["protocol"];
}

interface Evaluating extends Acting {
  folds: number;
  seed: number;
  budget: number;
  cap: number;
  conditions?: Condition[];
  reuse?: string[];
  report?: string;
}

export function gatherRun(input: Acting & { retries: number }, context: Context): Ran<Gathered> {
  return withEnvironment(input, context, async (environment) => {
    const tasks = await loadTasks(environment, input.tasks, input.limit);
    const outcome = ({ errors }: Gathered): "done" | "failed" => (errors.length > 0 ? "failed" : "done");
    const job = {
      scope: scopeOfEnvironment(environment.name),
      kind: "learn-gather",
      input,
      outcome,
      redactsSteps: true,
    };
    return asRun(context, job, async (run, chats) => {
      await requireSameWork(run, environment, tasks);
      const models = {
        actor: await createActor(chats, input),
        reflector: await openChat(chats, "reflector"),
      };
      return gather(
        { run, services: context.services, environment, retries: input.retries, ...models },
        tasks,
      );
    });
  });
}

export function extractRun(
  input: RunInput & { scope: string; cap: number },
  context: Context,
): Ran<Extracted> {
  const { scope, cap } = input;
  return asRun(context, { scope, kind: "learn-extract", input }, async (run, chats) =>
    extract({ run, services: context.services, scope, cap }, await openChat(chats, "extractor")),
  );
}

export function transferRun(
  input: EnvironmentSource & RunInput & { from: string; cap: number },
  context: Context,
): Ran<Transferred> {
  return withEnvironment(input, context, async (target) => {
    const { from, cap } = input;
    const scope = scopeOfEnvironment(target.name);
    if (scope === from) throw new BethinkError("invalid", `These are the lessons of ${target.name} already.`);
    return asRun(context, { scope, kind: "learn-transfer", input }, async (run, chats) =>
      transfer(
        { run, services: context.services, scope, cap },
        await openChat(chats, "extractor"),
        from,
        target,
      ),
    );
  });
}

export function evaluationRun(input: Evaluating, context: Context): Ran<Evaluation> {
  const { database, embedding } = context.services;
  const { folds, seed, budget, cap, conditions = CONDITIONS, reuse = [], report } = input;
  return withEnvironment(input, context, async (environment, openScratch) => {
    const tasks = await loadTasks(environment, input.tasks, input.limit);
    const writePage = report === undefined ? undefined : await pageFile(report);
    const earlier = await Promise.all(reuse.map((id) => earlierEvaluation(id, context)));
    const job = {
      scope: scopeOfEnvironment(environment.name),
      kind: "learn-eval",
      input,
      redactsSteps: true,
    };
    return asRun(context, job, async (run, chats) => {
      await requireSameWork(run, environment, tasks);
      const effort = await run.step("effort", () => (embedding.enabled ? "normal" : "fast"));
      const experiment: Experiment = {
        run,
        database,
        openScratch,
        environment,
        actor: await createActor(chats, input),
        extractor: await openChat(chats, "extractor"),
        conditions: CONDITIONS.filter((condition) => conditions.includes(condition)),
        design: { folds, seed, budget, cap, effort },
        setting: [describeEnvironment(environment), input.tasks, input.wikipedia],
        earlier,
      };
      const evaluation = await evaluate(experiment, tasks);
      await writePage?.(pageOf(evaluation));
      return evaluation;
    });
  });
}

export async function resolveScope(source: EnvironmentSource, context: Context): Promise<string> {
  const isName = /^[\w-]+$/.test(source.env);
  return scopeOfEnvironment(
    isName ? source.env : await withEnvironment(source, context, async ({ name }) => name),
  );
}

/** Runs `work` with an environment, and then closes it and any scratch stores that were opened. */
async function withEnvironment<Result>(
  source: EnvironmentSource,
  { services, signal }: Context,
  work: (environment: CheckedEnvironment, openScratch: OpenScratch) => Promise<Result>,
): Promise<Result> {
  const opened: Services[] = [];
  const openScratch: OpenScratch = async (effort) => {
    const scratch = await openScratchStore(services, { effort });
    opened.push(scratch);
    return scratch;
  };
  try {
    return await inEnvironment(source, { openScratch, signal }, (environment) =>
      work(environment, openScratch),
    );
  } finally {
    for (const scratch of opened) await scratch.close();
  }
}

async function openChat(chats: Chats, role: Role): Promise<Chat> {
  return orLarger(await chats.required(role), await chats.optional("larger"));
}

async function createActor(chats: Chats, { protocol, steps }: Acting): Promise<Actor> {
  return { chat: await openChat(chats, "actor"), protocol, maxSteps: steps };
}

async function requireSameWork(run: Run, environment: CheckedEnvironment, tasks: Task[]): Promise<void> {
  await run.requireSame("the environment", describeEnvironment(environment));
  await run.requireSame("the list of tasks", tasks);
}

function describeEnvironment({ name, instructions, examples, tools }: CheckedEnvironment): unknown {
  return { name, instructions, examples, tools };
}

function earlierEvaluation(id: string, { services }: Context): Promise<Evaluation> {
  return services.database.read(async ({ journal }) => {
    const result =
      (await journal.run(id))?.kind === "learn-eval" && (await journal.step(id, OWN_STEPS.result));
    if (result) return JSON.parse(result);
    throw new BethinkError("invalid", `Run ${id} is not a finished evaluation, so it cannot be reused.`);
  });
}
