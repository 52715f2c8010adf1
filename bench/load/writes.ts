/** `npm run bench:writes`: how writers share a Postgres, and what a revision costs. It needs no data set. */
import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { loadavg } from "node:os";
import { join } from "node:path";
import { quantile } from "../../src/core/statistics.ts";
import { open } from "../../src/index.ts";
import { timed } from "../harness/timing.ts";
import { round, type Verdict } from "../report/findings.ts";
import { Cluster } from "./cluster.ts";
import { addLatency } from "./latency.ts";
import type { Order } from "./writer.ts";

const WRITERS = 16;
const LATENCY_MS = 5;
const SECONDS = 8;
const WARM_UP_SECONDS = 3;
const VERSIONS = 2_000;
const SAMPLES = 100;

const children: ChildProcess[] = [];

async function startWriter(url: string): Promise<(order: Order) => Promise<number[]>> {
  const child = fork(join(import.meta.dirname, "writer.ts"), [url]);
  children.push(child);
  const exited = new AbortController();
  child.on("exit", () => exited.abort());
  const reply = async (): Promise<number[]> => (await once(child, "message", exited))[0];
  await reply();
  return (order) => {
    child.send(order);
    return reply();
  };
}

function stopWriters(): void {
  for (const child of children.splice(0)) child.kill("SIGKILL");
}

async function besideFrozenWriter(cluster: Cluster): Promise<Verdict[]> {
  const url = await cluster.create("frozen");
  const [frozen, other] = [await startWriter(url), await startWriter(url)];
  await other({ scopes: ["warm-up"], seconds: WARM_UP_SECONDS });
  const idle = await other({ scopes: ["idle"], seconds: SECONDS });
  await frozen({ freeze: "frozen" });
  await other({ waitFor: "frozen" });
  const beside = await other({ scopes: ["beside"], seconds: SECONDS });
  return [0.5, 0.95].map((share) =>
    ratioOfTimes(
      `\`remember\` p${100 * share} beside a frozen writer, against idle`,
      quantile(beside, share),
      quantile(idle, share),
    ),
  );
}

async function manyWriters(cluster: Cluster): Promise<Verdict[]> {
  const url = await addLatency(await cluster.create("writers"), LATENCY_MS);
  const verdicts: Verdict[] = [];
  for (const processes of [1, WRITERS]) {
    const writers = await Promise.all(Array.from({ length: processes }, () => startWriter(url)));
    const scopesOf = (place: number): string[] =>
      Array.from({ length: WRITERS / processes }, (_, n) => `${processes}/${place}/${n}`);
    const together = async (seconds: number): Promise<number> =>
      (await Promise.all(writers.map((writer, place) => writer({ scopes: scopesOf(place), seconds })))).flat()
        .length / seconds;
    await together(WARM_UP_SECONDS);
    const one = (await writers[0]({ scopes: [`${processes}/alone`], seconds: SECONDS })).length / SECONDS;
    const many = await together(SECONDS);
    stopWriters();
    verdicts.push({
      measure: `${WRITERS} writers in ${processes === 1 ? "one process" : `${processes} processes`}, against one writer`,
      target: "at least 8×",
      figure: `${round(many / one)}× (${round(many)} against ${round(one)} a second)`,
      met: many >= 8 * one,
    });
  }
  return verdicts;
}

/** Both kinds of revision are made by turns in one scope, so that they differ only in their number of versions. */
async function revisions(cluster: Cluster): Promise<Verdict[]> {
  const verdicts: Verdict[] = [];
  for (const [engine, path] of Object.entries({
    SQLite: ":memory:",
    Postgres: await cluster.create("revisions"),
  })) {
    const store = await open({ path, embedder: "none", reranker: "none", entailer: "none" });
    const scope = store.scope("revised");
    let count = 0;
    const say = (details: { ref?: string; replaces?: string }): Promise<{ id: string }> =>
      scope.remember(`The counter stands at ${count++}`, details);
    const { id } = await say({ ref: "long" });
    while (count < VERSIONS) await say({ replaces: id });
    const [late, early]: number[][] = [[], []];
    for (let sample = 0; sample < SAMPLES; sample++) {
      const fresh = await say({ ref: `short ${sample}` });
      early.push((await timed(() => say({ replaces: fresh.id }))).clock);
      late.push((await timed(() => say({ replaces: id }))).clock);
    }
    await store.close();
    const measure = `A revision at version 2,000, against version 2, ${engine}`;
    verdicts.push(ratioOfTimes(measure, quantile(late, 0.5), quantile(early, 0.5), 1.25));
  }
  return verdicts;
}

function ratioOfTimes(measure: string, time: number, baseline: number, most = 2): Verdict {
  const figure = `${round(time / baseline)}× (${round(time)} against ${round(baseline)} ms)`;
  return { measure, target: `at most ${most}×`, figure, met: time <= most * baseline };
}

const TRIALS = { frozen: besideFrozenWriter, writers: manyWriters, revisions };
const only = process.argv.slice(2);
const cluster = await Cluster.start();
try {
  console.log("| Load | Target | Measured | Met | Load average |\n| --- | --- | --- | --- | --- |");
  for (const [name, trial] of Object.entries(TRIALS)) {
    if (only.length > 0 && !only.includes(name)) continue;
    for (const { measure, target, figure, met } of await trial(cluster)) {
      console.log(`| ${[measure, target, figure, met ? "yes" : "no", round(loadavg()[0])].join(" | ")} |`);
    }
    stopWriters();
  }
} finally {
  stopWriters();
  await cluster.control("stop");
}
