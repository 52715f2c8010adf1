import { renderFields, renderTable } from "../../display/terminal.ts";
import { describeProgress, describeUsage, formatMinute } from "../../display/wording.ts";
import type { RunDetails, RunSummary } from "./details.ts";

export function renderRuns(runs: RunSummary[]): string {
  if (runs.length === 0) return "There are no runs.";
  const rows = runs.map(({ id, kind, status, startedAt, scope, usage }) => [
    id,
    kind,
    status,
    formatMinute(startedAt),
    scope,
    describeUsage(usage),
  ]);
  return renderTable(["run", "kind", "status", "started", "scope", "used"], rows);
}

export function renderRun(run: RunDetails): string {
  const fields = renderFields({
    run: `${run.id}, ${run.kind}, in ${run.scope}`,
    status: run.status,
    reason: run.reason,
    started: formatMinute(run.startedAt),
    updated: formatMinute(run.updatedAt),
    progress: run.progress && describeProgress(run.progress),
    used: describeUsage(run.usage),
    input: run.input !== null && JSON.stringify(run.input),
  });
  return [fields, ...(run.steps ?? []).map(({ key, value }) => `\n${key}\n  ${JSON.stringify(value)}`)].join(
    "\n",
  );
}
