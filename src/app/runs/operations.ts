import * as z from "zod/mini";
import { BethinkError } from "../../core/errors.ts";
import type { Json } from "../../core/memory.ts";
import { type Caller, reaches } from "../../operations/caller.ts";
import { count, name, optional, path } from "../../operations/fields.ts";
import { authorise, operation } from "../../operations/operation.ts";
import { noSuchRun } from "../../runs/journaled.ts";
import { isHeld } from "../../runs/lease.ts";
import { OWN_STEPS, STORE_SCOPE } from "../../runs/run.ts";
import { capFields } from "../../services/chat-choice.ts";
import type { Journal, RunRecord } from "../../store/journal.ts";

const DEFAULT_PAGE = 20;
/** These hold a provider's own words, and where a model is served. */
const OPERATORS_STEPS = /^(reason$|model\/)/;

export type RunSummary = Omit<RunRecord, "lease" | "failures">;

export interface RunDetails extends RunSummary {
  /** These three are null when the run has none, or a memory that it rested on was forgotten. */
  input: Json;
  result: Json;
  /** Why it last stopped short. */
  reason: string | null;
  steps?: { key: string; value: Json }[];
}

const id = name.check(z.describe("The id of the run."));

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
      if (after !== undefined) await recordOf(journal, after, caller);
      const runs = await journal.runs(of, { limit, after });
      return runs.filter((run) => reaches(caller, run.scope)).map(summaryOf);
    });
  },
});

export const showRun = operation({
  name: "runs-show",
  description: "Gives one run with its input, its result, and why it stopped.",
  input: z.strictObject({ id, steps: optional(z.boolean(), "Also give every journaled step and reply.") }),
  access: "read",
  handle: ({ id, steps }, { services, caller }) =>
    services.database.read(async ({ journal }): Promise<RunDetails> => {
      const details = await detailsOf(journal, id, caller);
      if (!steps) return details;
      const all = (await journal.steps(id)).filter(
        ({ key }) => isOperator(caller) || !OPERATORS_STEPS.test(key),
      );
      return { ...details, steps: all.map(({ key, value }) => ({ key, value: JSON.parse(value) })) };
    }),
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
      detailsOf(journal, id, caller),
    );
    if (status === "done" && result !== null) return result;
    const { JOBS } = await import("../operations/jobs.ts");
    const resumed = JOBS.find(({ name }) => name === kind);
    if (input === null || !resumed) {
      const fix = status === "done" ? "It is done." : `Start the ${kind} again.`;
      throw new BethinkError("conflict", `Run ${id} has no input to resume from. ${fix}`);
    }
    const given = Object.entries(changes).filter(([, value]) => value !== undefined);
    const again = { ...(input as object), ...Object.fromEntries(given) };
    authorise(resumed, again, caller);
    return resumed.handle(again, { ...context, resuming: id });
  },
});

export const cancelRun = operation({
  name: "runs-cancel",
  description: "Stops a run for good, in whichever process it is. What it has done stays.",
  input: z.strictObject({ id }),
  access: "write",
  handle: ({ id }, { services, caller }) =>
    services.database.write(async ({ journal }): Promise<RunSummary> => {
      const record = await recordOf(journal, id, caller);
      if (record.status === "done") throw new BethinkError("conflict", `Run ${id} is done already.`);
      const cancelled: RunRecord = { ...record, status: "cancelled", lease: null };
      await journal.saveRun(cancelled);
      return summaryOf(cancelled);
    }),
});

export const deleteRun = operation({
  name: "runs-delete",
  description: "Erases a run from the journal, with its steps and replies. What it stored stays.",
  input: z.strictObject({ id }),
  access: "write",
  async handle({ id }, { services: { database, scrubbing }, caller }) {
    const steps = await database.write(async ({ journal }) => {
      if (isHeld((await recordOf(journal, id, caller)).lease)) {
        throw new BethinkError("conflict", `Run ${id} is running. Cancel it first.`);
      }
      return journal.eraseRun(id);
    });
    await scrubbing.scrub();
    return { id, steps };
  },
});

/** Another's run is not told apart from one that does not exist. */
async function recordOf(journal: Journal, id: string, caller: Caller): Promise<RunRecord> {
  const record = await journal.run(id);
  if (!record || !reaches(caller, record.scope)) throw noSuchRun(id);
  return record;
}

async function detailsOf(journal: Journal, id: string, caller: Caller): Promise<RunDetails> {
  const record = await recordOf(journal, id, caller);
  const kept = async <Value>(key: string): Promise<Value> =>
    JSON.parse((await journal.step(id, key)) ?? "null");
  const input = await kept<{ also?: string[] } | null>(OWN_STEPS.input);
  // It may quote the other scopes that it read.
  if (!(input?.also ?? []).every((scope) => reaches(caller, scope))) throw noSuchRun(id);
  const discreet = isOperator(caller) ? null : await kept<string | null>(OWN_STEPS.discreetReason);
  return {
    ...summaryOf(record),
    input,
    result: await kept(OWN_STEPS.result),
    reason: discreet ?? (await kept(OWN_STEPS.reason)),
  };
}

function isOperator(caller: Caller): boolean {
  return reaches(caller, STORE_SCOPE);
}

/** A process that was killed had no time to say so. */
function summaryOf({ lease, failures: _failures, ...run }: RunRecord): RunSummary {
  return run.status === "running" && !isHeld(lease) ? { ...run, status: "interrupted" } : run;
}
