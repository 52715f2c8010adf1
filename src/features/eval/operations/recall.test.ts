import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, it } from "vitest";
import { Scope } from "../../../app/scope.ts";
import { OWNER } from "../../../operations/caller.ts";
import { type Call, callAs } from "../../../operations/operation.ts";
import { loadConfig } from "../../../services/config.ts";
import { openServices, type Services } from "../../../services/services.ts";
import { status } from "../../maintenance/operations/store.ts";
import { evaluateBenchmark, evaluateQuestions } from "./recall.ts";

const letters = {
  id: "letters",
  dimensions: 26,
  embed: async (texts) =>
    texts.map((text) =>
      Float32Array.from("abcdefghijklmnopqrstuvwxyz", (letter) => text.split(letter).length - 1),
    ),
};

let folder: string;
let services: Services;
let call: Call;

beforeEach(async () => {
  folder = mkdtempSync(join(tmpdir(), "bethink-eval-"));
  const config = loadConfig({ store: join(folder, "memory.db"), reranker: "none", entailer: "none" });
  services = await openServices(config, { embedder: letters });
  call = callAs(OWNER, services);
});

afterEach(async () => {
  await services.close();
  rmSync(folder, { recursive: true });
});

function file(...rows) {
  const path = join(folder, "input.json");
  writeFileSync(path, rows.map((row) => JSON.stringify(row)).join("\n"));
  return path;
}

const paragraph = (context, question) => ({
  context,
  qas: [{ id: question, question, answers: [{ text: "yes" }] }],
});
const paragraphs = [
  paragraph("The kiln is hot.\nSee [1].", "Is the kiln hot?"),
  paragraph("Glaze dries slowly.", "Does glaze dry?"),
];
const xquad = { data: [{ title: "Pottery", paragraphs }] };

it("scores a data set beside its baselines, and leaves the user's store empty", async () => {
  const report = await call(evaluateBenchmark, { dataset: "xquad", path: file(xquad), budgets: [200, 1] });
  expect(report.settings.models).toEqual({ embedder: "letters", reranker: null });
  expect(Object.keys(report.overall.systems)).toEqual(["bethink", "bm25", "keywords", "vectors"]);
  for (const system of Object.values(report.overall.systems)) {
    expect(system).toMatchObject({
      "recall@5": { mean: 1 },
      "context@1": { mean: 0 },
      "context@200": { mean: 1 },
    });
  }
  expect((await call(status, {})).memories).toBe(0);
});

it("refuses to call it deep recall when there is no reranker", async () => {
  const evaluation = call(evaluateBenchmark, { dataset: "xquad", path: file(xquad), effort: "deep" });
  await expect(evaluation).rejects.toThrow("fell back from deep to normal");
});

it("scores a user's questions by id, ref or words, and changes nothing", async () => {
  const ana = new Scope("ana", call);
  const { id } = await ana.remember("The kiln is in Porto");
  await ana.remember("The glaze is cobalt blue", { ref: 7 });
  const before = await ana.list();
  const path = file(
    { question: "Where is the kiln?", evidence: id, category: "places" },
    { question: "Which glaze?", evidence: [7], expect: ["Cobalt  Blue", "matte"], now: "2099-01-01" },
  );
  const report = await call(evaluateQuestions, { scope: "ana", path, effort: "fast" });
  expect(report.categories).toMatchObject({ places: { recall: 1 }, uncategorised: { recall: 2 / 3 } });
  expect(await ana.list()).toEqual(before);
});

it.each([
  [{ query: "Where?" }, /line 1 is not a question like .*question: expected string/],
  [{ question: "Where?" }, /line 1: Say what should be found/],
  [{ question: "Where?", expect: "Porto", now: "01/02/2026" }, /line 1: "01\/02\/2026"/],
])("names the line of the bad row %j", async (row, message) => {
  await expect(call(evaluateQuestions, { scope: "ana", path: file(row) })).rejects.toThrow(message);
});
