import type { Command } from "commander";
import type { RunDetails, RunSummary } from "../../../app/runs/operations.ts";
import { counted } from "../../../core/text/phrases.ts";
import { describeUsage, minuteOf } from "../../../display/wording.ts";
import { renderFields, renderTable } from "../../../features/memories/render.ts";
import { addCapOptions, addDetachOption } from "../model-options.ts";
import { examples, itemCount, nonEmpty, repeatable } from "../options.ts";
import { describe } from "../progress.ts";
import { RUN_RESULTS } from "../run-results.ts";
import type { Render } from "../terminal.ts";
import { withRun } from "../with-run.ts";
import { withStore } from "../with-store.ts";

export function addRuns(program: Command): void {
  const runs = program
    .command("runs")
    .description("follow, resume and stop long jobs")
    .addHelpText("after", examples("bethink runs list", "bethink runs resume 3f9c2a7b1d04e6a8 --max-cost 5"));
  const withId = (name: string, description: string): Command =>
    runs.command(name).description(description).argument("<id>", "the run", nonEmpty);

  runs
    .command("list", { isDefault: true })
    .description("the latest runs, of every scope unless --scope is given")
    .option("-n, --limit <count>", "at most this many (default: 20)", itemCount)
    .option("--after <id>", "the page after this run", nonEmpty)
    .action(list);
  withId("show", "one run: its progress, tokens and cost, and why it stopped")
    .option("--steps", "with every journaled step and reply")
    .action(show);
  addDetachOption(addCapOptions(runs.command("resume").description("go on with a run")))
    .argument("[id]", "the run (default: the only unfinished one)", nonEmpty)
    .option("--results <file>", "batch results that are not in the run's folder", repeatable)
    .action(resume);
  withId("cancel", "stop a run for good").action(cancel);
  withId("delete", "erase a run and its journaled replies").action(remove);
}

function list(flags: object, command: Command): Promise<void> {
  return withStore(command, { ifMissing: "empty" }, async ({ store, chosenScope: scope, print }) =>
    print(await store.runs.list({ ...flags, scope }), renderRuns),
  );
}

function show(id: string, flags: object, command: Command): Promise<void> {
  return withStore(command, { ifMissing: "fail" }, async ({ store, print }) =>
    print(await store.runs.show(id, flags), renderRun),
  );
}

function resume(named: string | undefined, flags: object, command: Command): Promise<void> {
  return withRun(command, { ifMissing: "fail" }, async ({ store, watch, print }) => {
    const { id, kind } = named
      ? await store.runs.show(named)
      : onlyUnfinished(await store.runs.list(), command);
    const result = await store.runs.resume(id, flags, watch);
    await print(result, (await RUN_RESULTS[kind]()) as Render<unknown>);
  });
}

function onlyUnfinished(runs: RunSummary[], command: Command): RunSummary {
  const unfinished = runs.filter(
    ({ status, kind }) => kind in RUN_RESULTS && !/done|cancelled|running/.test(status),
  );
  if (unfinished.length === 1) return unfinished[0];
  const ids = unfinished.map(({ id, kind }) => `${id} (${kind})`).join(", ");
  return command.error(ids ? `error: say which run to resume: ${ids}` : "error: no recent run is unfinished");
}

function cancel(id: string, _flags: object, command: Command): Promise<void> {
  return withStore(command, { ifMissing: "fail" }, async ({ store, print }) =>
    print(await store.runs.cancel(id), (run) => `Cancelled run ${run.id}.`),
  );
}

function remove(id: string, _flags: object, command: Command): Promise<void> {
  return withStore(command, { ifMissing: "fail" }, async ({ store, print }) =>
    print(
      await store.runs.delete(id),
      (run) => `Erased run ${run.id} and its ${counted(run.steps, "step")}.`,
    ),
  );
}

function renderRuns(runs: RunSummary[]): string {
  if (runs.length === 0) return "There are no runs.";
  const rows = runs.map(({ id, kind, status, startedAt, scope, usage }) => [
    id,
    kind,
    status,
    minuteOf(startedAt),
    scope,
    describeUsage(usage),
  ]);
  return renderTable(["run", "kind", "status", "started", "scope", "used"], rows);
}

function renderRun(run: RunDetails): string {
  const fields = renderFields({
    run: `${run.id}, ${run.kind}, in ${run.scope}`,
    status: run.status,
    reason: run.reason,
    started: minuteOf(run.startedAt),
    updated: minuteOf(run.updatedAt),
    progress: run.progress && describe(run.progress),
    used: describeUsage(run.usage),
    input: run.input !== null && JSON.stringify(run.input),
  });
  return [fields, ...(run.steps ?? []).map(({ key, value }) => `\n${key}\n  ${JSON.stringify(value)}`)].join(
    "\n",
  );
}
