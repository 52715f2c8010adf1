import type { JSX } from "preact";
import { describeUsage, formatMinute } from "../../src/display/wording.ts";
import type { RunSummary } from "../../src/index.ts";
import { change, useQuery } from "../api.ts";
import { Action, Badge, Empty, Fields, Loaded, Meter, Row, Split, type Tone } from "../parts.tsx";
import type { Place } from "../place.ts";
import { Curve } from "./curve.tsx";
import { Report } from "./report.tsx";

const LIVE_MS = 1_500;
const MOST_RUNS = 100;
const TONES: Partial<Record<RunSummary["status"], Tone>> = {
  done: "good",
  failed: "bad",
  waiting: "warning",
  held: "warning",
  interrupted: "warning",
};

export function Runs({ id }: Place): JSX.Element {
  return (
    <Loaded query={useQuery("runs-list", { limit: MOST_RUNS }, { every: LIVE_MS })}>
      {(runs) => {
        if (runs.length === 0)
          return (
            <Empty title="No runs yet">
              Imports, compiles, evaluations and training show here as they go, with their cost.
            </Empty>
          );
        const open = runs.find((run) => run.id === id);
        return (
          // Its result may be large, so it is fetched again only when the status changes.
          <Split
            detail={open && <RunDetail key={`${open.id} ${open.status}`} run={open} />}
            hint="The runs of every scope that you reach, live."
          >
            {runs.map((run) => (
              <Row key={run.id} id={run.id}>
                <Standing run={run} />
              </Row>
            ))}
          </Split>
        );
      }}
    </Loaded>
  );
}

function Standing({
  run: { kind, status, startedAt, scope, usage, progress },
}: {
  run: RunSummary;
}): JSX.Element {
  return (
    <>
      <p class="byline">
        <b>{kind}</b>
        <Badge tone={TONES[status]}>{status}</Badge>
        <time>{formatMinute(startedAt)}</time>
      </p>
      <p class="byline">{[scope, describeUsage(usage)].filter(Boolean).join(" · ")}</p>
      {status === "running" && progress && (
        <p class="byline">
          {progress.task}: {progress.done}
          {progress.total && <Meter share={progress.done / progress.total} />}
          {progress.secondsLeft && `${progress.secondsLeft} s left`}
        </p>
      )}
    </>
  );
}

function RunDetail({ run }: { run: RunSummary }): JSX.Element {
  const { id, kind, status } = run;
  const report = useQuery("runs-report", { id }).data;
  const isOver = status === "done" || status === "cancelled";
  return (
    <Loaded query={useQuery("runs-show", { id })}>
      {({ reason, input, result }) => (
        <>
          <Standing run={run} />
          {reason && <p class="notice">{reason}</p>}
          {!isOver && (
            <div class="actions">
              <Action confirm="Stop it for good?" run={() => change("runs-cancel", { id })}>
                Cancel
              </Action>
            </div>
          )}
          {report && <Report page={report} />}
          {kind === "policy-train" && result && <Curve training={result as never} />}
          <h3>Details</h3>
          <Fields
            of={{
              id: <code>{id}</code>,
              updated: formatMinute(run.updatedAt),
              "to go on": !isOver && status !== "running" && input && <code>bethink runs resume {id}</code>,
            }}
          />
          {input && (
            <details>
              <summary>Input</summary>
              <pre>{JSON.stringify(input, null, 2)}</pre>
            </details>
          )}
          {result && report === null && (
            <details>
              <summary>Result</summary>
              <pre>{JSON.stringify(result, null, 2)}</pre>
            </details>
          )}
        </>
      )}
    </Loaded>
  );
}
