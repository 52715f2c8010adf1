import { OPERATIONS } from "../../src/app/operations.ts";
import type { Operation } from "../../src/operations/operation.ts";
import { articlesOf, sourceOf } from "../harness/articles.ts";
import { FURNISHINGS, furnished } from "../harness/furnished.ts";
import { MAIN_SCOPE } from "../harness/product.ts";
import { LARGE } from "../harness/stores.ts";
import { openSurfaces, type Surfaces } from "../harness/surfaces.ts";
import { timed } from "../harness/timing.ts";
import type { Workshop } from "../harness/workshop.ts";
import { round } from "../report/findings.ts";
import { CASES, type Case, type Props } from "./everything-cases.ts";
import type { Section } from "./section.ts";

const TRIES = 3;
const ROWS_SHOWN = 15;
/** Past the articles that a furnished vault holds. */
const FIRST_ARTICLE = 100_000;
const COLUMNS = ["HTTP, small", "HTTP", "HTTP, 10× input", "MCP, small", "MCP", "CLI, small", "CLI"];

/** Milliseconds, by column. */
type Row = Record<string, number>;

/** Each operation on each surface that has it, on a small store and a large one. */
export const everything: Section = async (workshop) => {
  const small = await furnished(FURNISHINGS.small, workshop);
  const large = await furnished(FURNISHINGS.large, workshop);
  return async () => {
    const [onSmall, onLarge] = [
      await timeAll(small, ", small", workshop),
      await timeAll(large, "", workshop),
    ];
    const rows = Object.fromEntries(
      Object.keys(CASES).map((name) => [name, { ...onSmall[name], ...onLarge[name] }]),
    );
    const untimed = OPERATIONS.map(({ name }) => name).filter((name) => !CASES[name]);
    return { verdicts: [], table: tableOf(rows), measurements: { rows, untimed } };
  };
};

async function timeAll(folder: string, suffix: string, workshop: Workshop): Promise<Record<string, Row>> {
  const surfaces = await openSurfaces(workshop.product, folder);
  const propsFor = await propsOn(surfaces, workshop);
  const rows: Record<string, Row> = {};
  try {
    for (const [name, each] of Object.entries(CASES)) {
      rows[name] = {};
      for (const [surface, times, send] of waysTo(operationNamed(name), each, surfaces)) {
        if (times > 1 && suffix) continue;
        rows[name][surface + suffix] = await quickest(each, propsFor(times), send);
      }
      console.error(
        name,
        Object.entries(rows[name])
          .map(([column, took]) => `${column}: ${round(took)}`)
          .join("; "),
      );
    }
  } finally {
    await surfaces.close();
  }
  return rows;
}

type Send = (input: Record<string, unknown>) => Promise<unknown>;
type Way = [surface: string, times: number, send: Send];

function waysTo(operation: Operation, { command, grows }: Case, { http, mcp, cli }: Surfaces): Way[] {
  const post: Send = (input) => http(operation.name, scoped(operation, input));
  const run: Send = (input) =>
    cli(`${command}`.split(" ").map((word) => word.replace(/^\{(\w+)\}$/, (_, field) => `${input[field]}`)));
  const ways: [isOffered: unknown, Way][] = [
    [!operation.local, ["HTTP", 1, post]],
    [grows, ["HTTP, 10× input", 10, post]],
    [operation.tool, ["MCP", 1, (input) => mcp(operation.name, input)]],
    [command, ["CLI", 1, run]],
  ];
  return ways.filter(([isOffered]) => isOffered).map(([, way]) => way);
}

async function quickest({ input, whole }: Case, props: Props, send: Send): Promise<number> {
  const clocks = [];
  while (clocks.length < (whole ? 1 : TRIES)) {
    const given = (await input?.(props)) ?? {};
    clocks.push((await timed(() => send(given))).clock);
  }
  return Math.min(...clocks);
}

async function propsOn(
  { http }: Surfaces,
  { cache, corpus, data }: Workshop,
): Promise<(times: number) => Props> {
  const articles = await articlesOf(data);
  const [messages, questions] = [corpus.messages(LARGE).map(({ text }) => text), corpus.queries(LARGE, 1000)];
  let turn = 0;
  const drawing = (pool: string[], count: number) => () =>
    `${Array.from({ length: count }, () => pool[turn++ % pool.length].slice(0, 200)).join(" ")} ${turn}`;
  return (times) => ({
    times,
    text: drawing(messages, times),
    question: drawing(questions, times),
    sentence: drawing(messages, 1),
    article: () => sourceOf(articles, FIRST_ARTICLE + turn++),
    folder: () => cache.scratch(),
    call: async (name, input = {}) => JSON.parse(await http(name, scoped(operationNamed(name), input))),
  });
}

function scoped({ input: { shape } }: Operation, input: object): object {
  return "scope" in shape ? { scope: MAIN_SCOPE, ...input } : input;
}

function operationNamed(name: string): Operation {
  const found = OPERATIONS.find((operation) => operation.name === name);
  if (!found) throw new Error(`There is no operation ${name}.`);
  return found;
}

/** The slowest on the large store, and the worst of the rest. */
function tableOf(rows: Record<string, Row>): string[][] {
  const sorted = Object.entries(rows).sort(([, a], [, b]) => (b.HTTP ?? b.CLI) - (a.HTTP ?? a.CLI));
  const rest = sorted.slice(ROWS_SHOWN).map(([, row]) => row);
  const cells = (some: Row[]): string[] =>
    COLUMNS.map((column) => some.flatMap((row) => row[column] ?? [])).map((took) =>
      took.length > 0 ? round(Math.max(...took)) : "",
    );
  return [
    ["Milliseconds", ...COLUMNS],
    ...sorted.slice(0, ROWS_SHOWN).map(([name, row]) => [`\`${name}\``, ...cells([row])]),
    [`The slowest of the other ${rest.length}`, ...cells(rest)],
  ];
}
