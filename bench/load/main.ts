import { existsSync, readFileSync } from "node:fs";
import { loadavg } from "node:os";
import { join, resolve } from "node:path";
import { Command, Option } from "commander";
import { Cache, DEFAULT_CACHE } from "../harness/cache.ts";
import { Corpus } from "../harness/corpus.ts";
import { buildProduct, STORE_FILE } from "../harness/product.ts";
import { LARGE } from "../harness/stores.ts";
import { round } from "../report/findings.ts";
import { agreement } from "./agreement.ts";
import { Cluster } from "./cluster.ts";
import { crowd } from "./crowd.ts";
import { duringImport } from "./importing.ts";
import { neighbour } from "./neighbour.ts";
import { outage } from "./outage.ts";
import { copiesOf, ENGINES, type EngineName, type Rig, type Trial } from "./rig.ts";
import { engines, surfaces } from "./surfaces.ts";

const TRIALS: Record<string, Trial> = {
  surfaces,
  crowd,
  import: duringImport,
  neighbour,
  outage,
  engines,
  agreement,
};
const NAMES = Object.keys(TRIALS);

interface Options {
  only: string[];
  engines: EngineName[];
  cache: string;
}

await new Command("npm run bench:load --")
  .argument("<data>", "the folder of the data sets, laid out as docs/benchmarks.md says")
  .addOption(new Option("--only <trials...>").choices(NAMES).default(NAMES, "all"))
  .addOption(
    new Option("--engines <names...>", "for crowd, import and neighbour").choices(ENGINES).default(ENGINES),
  )
  .option("--cache <folder>", "where `npm run bench` keeps its stores", DEFAULT_CACHE)
  .action(bench)
  .parseAsync();

async function bench(data: string, { only, engines, cache: folder }: Options): Promise<void> {
  const prepared = resolve(folder, `stores/bethink-${LARGE}`);
  const cache = new Cache(resolve(folder));
  const cluster = await Cluster.start();
  try {
    const product = cache.scratch();
    buildProduct(product);
    const large: Rig["large"] = async (engine) => {
      if (!existsSync(join(prepared, "stamp")))
        throw new Error("First: npm run bench -- DATA --prepare --only floor");
      const stamp = readFileSync(join(prepared, "stamp"), "utf8");
      return (await copiesOf(join(prepared, STORE_FILE), stamp, cache, cluster))(engine);
    };
    const rig = { data, product, cache, corpus: await Corpus.read(data), cluster, engines, large };
    console.log("| Load | Target | Measured | Met | Load average |\n| --- | --- | --- | --- | --- |");
    for (const name of only) {
      for (const { measure, target, figure, met } of (await TRIALS[name](rig)).verdicts) {
        console.log(`| ${[measure, target, figure, met ? "yes" : "no", round(loadavg()[0])].join(" | ")} |`);
      }
    }
  } finally {
    await cluster.control("stop");
    cache.close();
  }
}
