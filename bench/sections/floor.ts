import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import usearch from "usearch";
import { keywordsOf } from "../../src/core/text/analyse.ts";
import { best, bm25, sum } from "../../src/recall/keywords.ts";
import { total } from "../../src/recall/numbers.ts";
import { termToken } from "../../src/store/facets.ts";
import { quantise } from "../../src/store/quantise.ts";
import type { SearchIndex } from "../../src/store/search.ts";
import { withIndex } from "../harness/inspect.ts";
import { STORE_FILE } from "../harness/product.ts";
import { LARGE } from "../harness/stores.ts";
import { asking, type Contender, race, timed } from "../harness/timing.ts";
import { timingTable, within } from "../report/findings.ts";
import { DRAWN_QUERIES, type Section, searching, TIMED_QUERIES } from "./section.ts";

const LIMIT = 10;
const FIRST_SCOPE = 1;

export const againstFloor: Section = async ({ corpus, embedder, cachedEmbedder, stores, systems }) => {
  const folder = await stores.bethink(LARGE);
  const queries = corpus.queries(LARGE, DRAWN_QUERIES);
  const queryCodes = (await cachedEmbedder.embed(queries)).map(quantise);
  const part = (work: (query: string) => unknown): Contender<string> =>
    asking(queries, TIMED_QUERIES, (query) => timed(() => work(query)));

  return async () => {
    const database = new DatabaseSync(join(folder, STORE_FILE));
    const codes = new Int8Array(
      Buffer.concat(
        database
          .prepare("SELECT code FROM vectors")
          .all()
          .map(({ code }) => code),
      ),
    );
    const match = database.prepare(
      `SELECT rowid FROM keywords WHERE keywords MATCH ? ORDER BY rank LIMIT ${LIMIT}`,
    );
    const system = await systems.start("bethink", { folder });
    const timings = await withIndex(folder, (index) =>
      race({
        "`normal` recall": searching(system, queries),
        "one query embedding": part((query) => embedder.embed([query], { purpose: "query" })),
        "one int8 scan": part((query) => scan(codes, queryCodes[queries.indexOf(query)])),
        "one keyword query, ranked by FTS5": part((query) => match.all(anyTermOf(query))),
        "one keyword query, ranked by bethink": part((query) => rankByKeywords(index, query)),
      }),
    ).finally(() => database.close());
    const [recall, embedding, scanning, ...keywords] = Object.values(timings);
    const parts = [embedding, scanning, keywords.toSorted((a, b) => a.p50 - b.p50)[0]];
    const floor = { p50: total(parts.map(({ p50 }) => p50)), cpu: total(parts.map(({ cpu = 0 }) => cpu)) };
    const verdicts = [within("`normal` recall against its floor, at 100k", 2, recall, floor)];
    return { verdicts, table: timingTable("At 100k", timings), measurements: timings };
  };
};

function scan(codes: Int8Array, query: Int8Array): unknown {
  return usearch.exactSearch(codes, query, query.length, LIMIT, usearch.MetricKind.Cos, 1);
}

function anyTermOf(query: string): string {
  return keywordsOf(query)
    .map(({ term }) => `"${termToken(FIRST_SCOPE, term)}"`)
    .join(" OR ");
}

async function rankByKeywords(index: SearchIndex, query: string): Promise<number[]> {
  const lists = await index.postings(keywordsOf(query).map(({ term }) => term));
  return best(sum(lists.map((postings) => bm25(postings, index.statistics))), LIMIT);
}
