import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { quantile } from "../../src/core/statistics.ts";
import { MAIN_SCOPE, STORE_FILE } from "../harness/product.ts";
import { LARGE } from "../harness/stores.ts";
import { timed } from "../harness/timing.ts";
import { round, type Verdict } from "../report/findings.ts";
import type { EngineName, Rig, Trial } from "./rig.ts";
import { Server } from "./server.ts";
import { recallBy } from "./surfaces.ts";

const CHARACTERS = 9_900_000;
/** A small scope is quick to search, so any delay shows in its ratio. */
const OWN_MEMORIES = 1_000;
const RECALL_EVERY_MS = 100;
const RECALLS_A_WRITE = 10;
const WARM_UP = 30;
const IDLE_MS = 15_000;
const QUERIES = 10;
const QUERY_EVERY_MS = 2_000;
/** An import goes on as it began, so only its start is watched. */
const IMPORT_MS = 30_000;
/** Embedding takes most of the time, so a p95 is also taken over each stretch of this many recalls. */
const STRETCH = 150;

/** One tenant recalls and writes at a steady rate while another sends the largest requests that are allowed. */
export const neighbour: Trial = async (rig) => {
  const verdicts = [];
  for (const engine of rig.engines) verdicts.push(...(await neighbourOn(engine, rig)));
  return { verdicts };
};

async function neighbourOn(engine: EngineName, { product, corpus, cache, cluster }: Rig): Promise<Verdict[]> {
  const store = engine === "SQLite" ? join(cache.scratch(), STORE_FILE) : await cluster.create("neighbour");
  const server = await Server.start(product, store);
  const queries = corpus.queries(LARGE, 1000);
  await server.call("import", { scope: MAIN_SCOPE, records: corpus.messages(OWN_MEMORIES) });
  for (const query of queries.slice(0, WARM_UP)) await recallBy(server, query);

  let length = 0;
  const records = corpus.messages(LARGE).filter(({ text }) => {
    length += text.length + 1;
    return length <= CHARACTERS;
  });
  const text = records.map((record) => record.text).join("\n");
  // The bodies are encoded beforehand, so that the client's own work delays no recall.
  const [memory, query, messages] = [{ text }, { query: text }, { records }].map((input) =>
    Buffer.from(JSON.stringify({ scope: "neighbour", ...input })),
  );
  const loads: Record<string, () => Promise<unknown>> = {
    [`a query every ${QUERY_EVERY_MS / 1000} s`]: async () => {
      for (let count = 0; count < QUERIES; count++)
        await Promise.all([server.call("recall", query), sleep(QUERY_EVERY_MS)]);
    },
    "one remember": () => server.call("remember", memory),
    [`the first ${IMPORT_MS / 1000} s of an import`]: () =>
      Promise.race([server.call("import", messages), sleep(IMPORT_MS)]),
  };

  const idle = quantile((await watch(server, queries, sleep(IDLE_MS))).recalls, 0.95);
  const verdicts: Verdict[] = [];
  for (const [name, load] of Object.entries(loads)) {
    const { recalls, writes } = await watch(server, queries, load());
    const busy = quantile(recalls, 0.95);
    const stretches = recalls.map((_, place) =>
      recalls.slice(Math.max(0, Math.min(place, recalls.length - STRETCH))).slice(0, STRETCH),
    );
    const worst = Math.max(...stretches.map((stretch) => quantile(stretch, 0.95)));
    verdicts.push({
      measure: `Another tenant's recall p95 during ${name} (${round(text.length / 1e6)}M characters), against idle, ${engine}`,
      target: "at most 3×",
      figure:
        `${round(busy / idle)}× (${round(busy)} against ${round(idle)} ms, ${recalls.length} recalls); ` +
        `${round(worst / idle)}× in the worst ${(STRETCH * RECALL_EVERY_MS) / 1000} s; ` +
        `longest recall ${round(Math.max(...recalls))} ms, longest write ${round(Math.max(...writes))} ms`,
      met: busy <= 3 * idle,
    });
  }
  await server.stop("SIGKILL");
  return verdicts;
}

/** Sends requests by the clock, and not as replies come, so that a stall counts once for each request that it holds. */
async function watch(
  server: Server,
  queries: string[],
  load: Promise<unknown>,
): Promise<Record<"recalls" | "writes", number[]>> {
  const time = async (work: () => Promise<unknown>): Promise<number> => (await timed(work)).clock;
  const [recalls, writes]: Promise<number>[][] = [[], []];
  const timer = setInterval(() => {
    const query = queries[recalls.length % queries.length];
    recalls.push(time(() => recallBy(server, query)));
    if (recalls.length % RECALLS_A_WRITE > 0) return;
    const write = (): Promise<unknown> =>
      server.call("remember", { scope: "writer", text: `${query} ${Date.now()}` });
    writes.push(sleep(RECALL_EVERY_MS / 2).then(() => time(write)));
  }, RECALL_EVERY_MS);
  await load.finally(() => clearInterval(timer));
  return { recalls: await Promise.all(recalls), writes: await Promise.all(writes) };
}
