import * as z from "zod/mini";
import { BethinkError } from "../../core/errors.ts";
import { counted } from "../../core/text/phrases.ts";
import type { Page } from "../../display/reports/types.ts";
import { reaches } from "../../operations/caller.ts";
import type { CommandGroup } from "../../operations/command.ts";
import { HEADINGS, UsageError } from "../../operations/command.ts";
import { count, name, optional, path } from "../../operations/fields.ts";
import type { Operation } from "../../operations/operation.ts";
import { authorise, operation, operationsIn } from "../../operations/operation.ts";
import { isHeld } from "../../runs/lease.ts";
import { capFields } from "../../services/chat-choice.ts";
import type { RunRecord } from "../../store/journal.ts";
import type { RunDetails, RunSummary } from "./details.ts";
import { isOperator, readRun, readRunDetails, summariseRun } from "./details.ts";
import { renderRun, renderRuns } from "./render.ts";

const DEFAULT_PAGE = 20;
/** Steps that only an operator may see, as they hold a provider's error text and the model's URL. */
const OPERATORS_STEPS = /^(reason$|model\/)/;

const id = name.check(z.describe("The id of the run."));

export const runsGroup: CommandGroup = {
  usage: "runs",
  summary: "follow, resume and stop long jobs",
  heading: HEADINGS.store,
  examples: ["bethink runs list", "bethink runs resume 3f9c2a7b1d04e6a8 --max-cost 5"],
};

export const listRuns = operation({
  name: "runs-list",
  description: "Lists long jobs, newest first, with their progress, tokens and cost.",
  input: z.strictObject({
    scope: optional(name, "Only the runs of this scope."),
    limit: optional(count, `At most this many: ${DEFAULT_PAGE} by default.`),
    after: optional(name, "The id of the last run of the page before."),
  }),
  access: "read",
  async handle({ scope, limit = DEFAULT_PAGE, after }, { services, caller }): Promise<RunSummary[]> {
    const of = scope === undefined ? caller : { scopes: [scope], prefixes: [] };
    return services.database.read(async ({ journal }) => {
      if (after !== undefined) await readRun(journal, after, caller);
      const runs = await journal.runs(of, { limit, after });
      return runs.filter((run) => reaches(caller, run.scope)).map(summariseRun);
    });
  },
  command: {
    usage: "runs list",
    summary: "the latest runs, of every scope unless --scope is given",
    isDefault: true,
    store: "empty",
    run: (input, { proceed, chosenScope }) => proceed({ ...input, scope: chosenScope }),
  },
  print: renderRuns,
});

export const showRun = operation({
  name: "runs-show",
  description: "Gives one run with its input, its result, and why it stopped.",
  input: z.strictObject({ id, steps: optional(z.boolean(), "Also give every journaled step and reply.") }),
  access: "read",
  handle: ({ id, steps }, { services, caller }) =>
    services.database.read(async ({ journal }): Promise<RunDetails> => {
      const details = await readRunDetails(journal, id, caller);
      if (!steps) return details;
      const all = (await journal.steps(id)).filter(
        ({ key }) => isOperator(caller) || !OPERATORS_STEPS.test(key),
      );
      return { ...details, steps: all.map(({ key, value }) => ({ key, value: JSON.parse(value) })) };
    }),
  command: {
    usage: "runs show <id>",
    summary: "one run: its progress, tokens and cost, and why it stopped",
    store: "fail",
  },
  print: renderRun,
});

export const resumeRun = operation({
  name: "runs-resume",
  description:
    "Goes on with a run that was stopped, failed, is waiting or is held, and gives what its operation gives. " +
    "No journaled model call is made again.",
  input: z.strictObject({
    id,
    results: optional(z.array(path), "Files of batch results, beside those in the run's batch folder."),
    ...capFields,
  }),
  access: "write",
  async handle({ id, ...changes }, context): Promise<unknown> {
    const { services, caller } = context;
    const { kind, status, input, result } = await services.database.read(({ journal }) =>
      readRunDetails(journal, id, caller),
    );
    if (status === "done" && result !== null) return result;
    const resumed = await findResumableOperation(kind);
    if (input === null || !resumed) {
      const fix = status === "done" ? "It is done." : `Start the ${kind} again.`;
      throw new BethinkError("conflict", `Run ${id} has no input to resume from. ${fix}`);
    }
    const given = Object.entries(changes).filter(([, value]) => value !== undefined);
    const again = { ...(input as object), ...Object.fromEntries(given) };
    authorise(resumed, again, caller);
    return resumed.handle(again, { ...context, resuming: id });
  },
  command: {
    usage: "runs resume [id]",
    summary: "go on with a run",
    fields: { id: optional(name, "The run. By default, the only unfinished one.") },
    flags: { results: "--results <file>" },
    store: "fail",
    followsRun: true,
    async run(input, { call, callOwn, show }) {
      const { id, kind } = input.id
        ? await call(showRun, { id: input.id })
        : await onlyUnfinished(await call(listRuns, {}));
      await show(await callOwn({ ...input, id }), await findResumableOperation(kind));
    },
  },
});

export const cancelRun = operation({
  name: "runs-cancel",
  description: "Stops a run for good, in whichever process it is. What it has done stays.",
  input: z.strictObject({ id }),
  access: "write",
  handle: ({ id }, { services, caller }) =>
    services.database.write([], async ({ journal }): Promise<RunSummary> => {
      const record = await readRun(journal, id, caller);
      if (record.status === "done") throw new BethinkError("conflict", `Run ${id} is done already.`);
      const cancelled: RunRecord = { ...record, status: "cancelled", lease: null };
      await journal.saveRun(cancelled);
      return summariseRun(cancelled);
    }),
  command: { usage: "runs cancel <id>", summary: "stop a run for good", store: "fail" },
  print: ({ id }) => `Cancelled run ${id}.`,
});

export const deleteRun = operation({
  name: "runs-delete",
  description: "Erases a run from the journal, with its steps and replies. What it stored stays.",
  input: z.strictObject({ id }),
  access: "write",
  async handle({ id }, { services: { database, scrubbing }, caller }) {
    const steps = await database.write([], async ({ journal }) => {
      if (isHeld((await readRun(journal, id, caller)).lease)) {
        throw new BethinkError("conflict", `Run ${id} is running. Cancel it first.`);
      }
      return journal.eraseRun(id);
    });
    await scrubbing.scrub();
    return { id, steps };
  },
  command: { usage: "runs delete <id>", summary: "erase a run and its journaled replies", store: "fail" },
  print: ({ id, steps }) => `Erased run ${id} and its ${counted(steps, "step")}.`,
});

export const reportOfRun = operation({
  name: "runs-report",
  description:
    "Gives an evaluation's result as figures, tables and rows to show, or null for a run that has none.",
  input: z.strictObject({ id }),
  access: "read",
  async handle(input, context): Promise<Page | null> {
    const { kind, result } = await showRun.handle(input, context);
    return (result !== null && (await (await findResumableOperation(kind))?.page?.(result))) || null;
  },
});

/** The operation that runs of this kind belong to, if they can be resumed. */
async function findResumableOperation(kind: string): Promise<Operation | undefined> {
  const { FEATURES } = await import("../features.ts");
  return operationsIn(FEATURES).find(({ name, resumable }) => resumable && name === kind);
}

async function onlyUnfinished(runs: RunSummary[]): Promise<RunSummary> {
  const unfinished: RunSummary[] = [];
  for (const run of runs)
    if (!/done|cancelled|running/.test(run.status) && (await findResumableOperation(run.kind)))
      unfinished.push(run);
  if (unfinished.length === 1) return unfinished[0];
  const ids = unfinished.map(({ id, kind }) => `${id} (${kind})`).join(", ");
  throw new UsageError(ids ? `say which run to resume: ${ids}` : "no recent run is unfinished");
}
