/** A process of the benchmark of writes. It does each order from its parent, and answers with the times it took. */
import { open } from "../../src/index.ts";
import { openPostgres } from "../../src/store/postgres/index.ts";

export type Order = { scopes: string[]; seconds: number } | { freeze: string } | { waitFor: string };

const [url] = process.argv.slice(2);
const store = await open({ url, embedder: "none", reranker: "none", entailer: "none" });
let written = 0;

async function rememberFor(scope: string, seconds: number): Promise<number[]> {
  const times: number[] = [];
  for (const end = performance.now() + 1000 * seconds; ; ) {
    const start = performance.now();
    await store.scope(scope).remember(`Parcel ${process.pid}-${written++} left the depot in the morning`);
    if (performance.now() > end) return times;
    times.push(performance.now() - start);
  }
}

process.on("message", async (order: Order) => {
  if ("scopes" in order) {
    process.send?.(
      (await Promise.all(order.scopes.map((scope) => rememberFor(scope, order.seconds)))).flat(),
    );
  } else if ("freeze" in order) {
    const stop = (): boolean => process.kill(process.pid, "SIGSTOP");
    await (await openPostgres(url)).write([order.freeze], () => new Promise(() => process.send?.([], stop)));
  } else {
    void store.scope(order.waitFor).remember("This write waits for the frozen one");
    process.send?.([]);
  }
});
process.on("disconnect", () => process.exit());
process.send?.([]);
