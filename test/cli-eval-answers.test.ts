import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { scriptedServer } from "../src/surfaces/testing/index.ts";
import { newUser } from "./support/cli.ts";

// The models are scripted: these tests prove the wiring and the arithmetic, never the quality of an answer.

const ALLOTMENT = {
  sample_id: "allotment",
  conversation: {
    session_1_date_time: "9:15 am on 2 March, 2026",
    session_1: [
      { dia_id: "D1:1", speaker: "Noor", text: "I planted rhubarb by the shed." },
      { dia_id: "D1:2", speaker: "Emil", text: "Slugs ate my lettuce yesterday." },
    ],
    session_2_date_time: "6:40 pm on 19 April, 2026",
    session_2: [{ dia_id: "D2:1", speaker: "Emil", text: "My bicycle needs a chain." }],
  },
  qa: [
    { question: "Where is the rhubarb?", answer: "Beside the toolshed", evidence: ["D1:1"], category: 4 },
    { question: "When did slugs come?", answer: "1 March 2026", evidence: ["D1:2"], category: 2 },
    { question: "Whose bicycle was stolen?", adversarial_answer: "Emil's", evidence: ["D2:1"], category: 5 },
  ],
};
const POTTERY = {
  sample_id: "pottery",
  conversation: {
    session_1_date_time: "8:00 pm on 5 May, 2026",
    session_1: [{ dia_id: "D1:1", speaker: "Ines", text: "The kiln cracked my teapot." }],
  },
  qa: [
    { question: "What did the kiln crack?", answer: "Her porcelain teapot", evidence: ["D1:1"], category: 1 },
  ],
};

const ANSWERS = {
  rhubarb: "Beside the toolshed [1]",
  slugs: "In June [1]",
  stolen: "NO EVIDENCE",
  kiln: "A teapot [1]",
};
const topicOf = ({ prompt }) => /(?:Question: |<question>\n).*?(rhubarb|slugs|stolen|kiln)/.exec(prompt)[1];
const isJudging = ({ prompt }) => prompt.includes("<gold>");
const verdict = (correct) => ({
  json: { reason: "So it seems.", verdict: correct ? "CORRECT" : "INCORRECT" },
});
const usual = (request) =>
  isJudging(request) ? verdict(topicOf(request) !== "slugs") : ANSWERS[topicOf(request)];
const outage = () => new Response("{}", { status: 503, headers: { "retry-after": "0" } });

async function bench(script = usual, variables = {}) {
  const user = newUser(variables);
  const server = await scriptedServer(script);
  onTestFinished(() => server.close());
  const write = (name, value) => writeFileSync(join(user.cwd, name), JSON.stringify(value));
  const read = (name = "report.json") => JSON.parse(readFileSync(join(user.cwd, name), "utf8"));
  write("set.json", [ALLOTMENT, POTTERY]);
  const model = ["--model", "openai-compatible/reader", "--base-url", server.baseUrl];
  const words = ["eval", "locomo", "set.json", "--effort", "fast", "--out", "report.json", ...model];
  const evaluate = (...more) => user.run(...words, ...more);
  return { ...user, requests: server.requests, write, read, model, words, evaluate };
}

test("answers are scored by F1 and a judge, with unanswerable questions apart", async () => {
  const { evaluate, read, requests, json } = await bench();
  const { code, stdout } = await evaluate("--judge", "openai-compatible/judge");
  expect(code).toBe(0);
  expect(stdout).toMatch(/overall +3 +0\.667 \(0\.208-0\.939\) +0\.500/);
  const report = read();
  expect(report).toMatchObject({
    settings: { policy: "strict", budget: 2000, models: { judge: "openai-compatible/judge" } },
    overall: { questions: 4, errors: 0, recall: 1, f1: 0.5, judge: 2 / 3, abstention: 1 },
    categories: {
      adversarial: { recall: null, f1: null, judge: null, abstention: 1 },
      temporal: { judge: 0 },
    },
  });
  expect(report.questions[0]).toMatchObject({
    gold: "Beside the toolshed",
    retrieved: expect.arrayContaining(["D1:1"]),
    context: expect.stringContaining("Mon 2 Mar 2026\n[1] Noor: I planted rhubarb"),
    answer: "Beside the toolshed [1]",
    verdict: "correct",
    reason: "So it seems.",
  });
  expect(report.tokens.input).toBeGreaterThan(0);

  const promptsOf = (name) => requests.filter(({ model }) => model === name).map(({ prompt }) => prompt);
  expect([promptsOf("reader").length, promptsOf("judge").length]).toEqual([4, 3]);
  expect(promptsOf("reader").join()).not.toMatch(/toolshed|1 March 2026|porcelain|Emil's/);
  expect(promptsOf("judge").join()).not.toMatch(/planted|lettuce|cracked|\[1\]/);
  expect(await json("status")).toMatchObject({ memories: 0 });
});

test("a failed answer and an unreadable verdict are in no score, and a resume retries only them", async () => {
  let broken = true;
  const { evaluate, run, read, requests } = await bench((request) => {
    if (broken && topicOf(request) === "kiln") return outage();
    return broken && isJudging(request) && topicOf(request) === "slugs" ? "INCORRECT" : usual(request);
  });
  const first = await evaluate();
  expect(first).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("2 of 4 failed, and are in no score"),
  });
  expect(read()).toMatchObject({
    overall: { questions: 4, errors: 2, f1: 1, judge: 1 },
    categories: { temporal: { errors: 1, recall: null, f1: null, judge: null } },
  });
  expect((await run("eval", "rejudge", "report.json")).stderr).toContain("lacks an answer to 1 of");

  broken = false;
  requests.length = 0;
  expect((await run("runs", "resume")).code).toBe(0);
  expect(read().overall).toMatchObject({ errors: 0, f1: 0.5, judge: 2 / 3 });
  expect(requests.map(topicOf).sort()).toEqual(["kiln", "kiln", "slugs"]);
});

test.each(["INCORRECT", '{"reason": "It is not CORRECT.", "verdict": "INCORRECT"}', '{"reason": "CORRECT"}'])(
  "the verdict %s never passes",
  async (reply) => {
    const { evaluate, read } = await bench((request) => (isJudging(request) ? reply : usual(request)));
    await evaluate("--categories", "4");
    expect([null, 0]).toContain(read().overall.judge);
  },
);

test("after kill -9 at a model call, a resume gives the unbroken run's report", async () => {
  const timeless = (report) =>
    JSON.parse(JSON.stringify(report, (key, value) => (/^(run|latency)$|Ms$/.test(key) ? undefined : value)));
  const unbroken = await bench();
  await unbroken.evaluate();

  for (const fatal of [2, 5]) {
    const { start, words, run, read, requests } = await bench(async (request, index) => {
      if (index === fatal && child.kill("SIGKILL")) await once(child, "exit");
      return usual(request);
    });
    const child = start(...words, "--concurrency", "1");
    await once(child, "close");
    const resumed = await run("runs", "resume");
    expect(resumed.code).toBe(0);
    expect(timeless(read())).toEqual(timeless(unbroken.read()));
    expect(requests).toHaveLength(unbroken.requests.length + 1);
  }
});

test("a resume is refused once the data has changed", async () => {
  const { evaluate, run, write, requests } = await bench();
  expect((await evaluate("--max-tokens", "1")).code).toBe(3);
  write("set.json", [POTTERY]);
  expect(await run("runs", "resume", "--max-tokens", "99999")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("set.json has changed since it began"),
  });
  expect(requests).toEqual([]);
});

test.each([
  [["--out", "missing/report.json"], 1, "Cannot write the report"],
  [["--out", "set.json"], 1, "it holds something else"],
  [["--set", "depth=3"], 2, "depth"],
  [["--budget", "1,2"], 2, "takes one size"],
  [["--model", "none"], 2, "--base-url is for scoring answers"],
])("%j is refused before any model call", async (flags, code, message) => {
  const { evaluate, requests } = await bench();
  expect(await evaluate(...flags)).toMatchObject({ code, stderr: expect.stringContaining(message) });
  expect(requests).toEqual([]);
});

test.each([
  [["--baseline", "none"], [], { recall: null, shown: 0 }],
  [["--baseline", "bm25"], ["Slugs"], { recall: 1, shown: 1 }],
  [["--baseline", "full", "--budget", "1"], ["planted", "Slugs", "chain"], { recall: null, shown: 1 }],
  [["--context-k", "1"], ["Slugs"], { entries: 1 }],
  [["--top-k", "1"], ["Slugs"], { retrieved: ["D1:2"] }],
  [["--budget", "1"], [], { recall: 1, shown: 0 }],
  [["--set", "since=2026-04-01"], [], { recall: 0 }],
])("with %j the model reads %j", async (flags, read, scores) => {
  const { evaluate, requests, ...user } = await bench();
  await evaluate("--categories", "temporal", "--f1-only", ...flags);
  expect(requests).toHaveLength(1);
  const [{ prompt }] = requests;
  expect(prompt.match(/planted|Slugs|chain/g) ?? []).toEqual(read);
  expect(prompt.includes("No memory was found.")).toBe(read.length === 0);
  expect(user.read()).toMatchObject({ overall: { judge: null }, questions: [scores] });
});

test("an audit leaves out wrong gold, but not a wrong citation", async () => {
  const { evaluate, write, read } = await bench();
  const finding = ({ question, answer }, error_type) => ({ question, golden_answer: answer, error_type });
  write("audit.json", [
    finding(ALLOTMENT.qa[0], "WRONG_CITATION"),
    finding(ALLOTMENT.qa[1], "TEMPORAL_ERROR"),
  ]);
  expect((await evaluate("--audit", "audit.json")).stdout).toContain("audited error in the gold: 1");
  expect(read().questions.map(({ id }) => id)).toEqual(["allotment/0", "allotment/2", "pottery/0"]);
});

test("by batch files, no request holds the gold until every answer is in", async () => {
  const { run, read, cwd } = await bench();
  const folder = join(cwd, "batch");
  function fill(round) {
    const name = readdirSync(folder).find((each) => each.startsWith("requests-"));
    const asked = readFileSync(join(folder, name), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const requests = asked.map(({ body }) => ({
      prompt: body.messages.map(({ content }) => content).join("\n"),
    }));
    const lines = requests
      .map(usual)
      .map((reply, place) => ({ custom_id: asked[place].custom_id, reply: reply.json ?? reply }));
    writeFileSync(join(folder, `${round}.jsonl`), lines.map((line) => JSON.stringify(line)).join("\n"));
    return requests.map(isJudging);
  }
  const flags = [
    "--effort",
    "fast",
    "--model",
    "batch/reader",
    "--batch-dir",
    "batch",
    "--out",
    "report.json",
  ];
  expect((await run("eval", "locomo", "set.json", ...flags)).code).toBe(3);
  expect(fill("answers")).toEqual([false, false, false, false]);
  expect((await run("runs", "resume")).code).toBe(3);
  expect(fill("verdicts")).toEqual([true, true, true]);
  expect((await run("runs", "resume")).code).toBe(0);
  expect(read().overall).toMatchObject({ errors: 0, judge: 2 / 3 });
});

test("a report is judged again, compared and shown", async () => {
  const strictly = (request) =>
    request.prompt.includes("as specific as") ? verdict(topicOf(request) === "rhubarb") : usual(request);
  const { evaluate, run, json, model, requests, cwd } = await bench(strictly);
  await evaluate("--policy", "lenient");
  requests.length = 0;
  await run("eval", "rejudge", "report.json", ...model, "--out", "strict.json");
  expect(requests.map(isJudging)).toEqual([true, true, true]);

  const comparison = await json("eval", "compare", "report.json", "strict.json", "--out", "both.html");
  expect(comparison.settings).toEqual({ policy: ["lenient", "strict"] });
  expect(comparison.overall).toMatchObject({
    judge: { a: 2 / 3, b: 1 / 3, higher: 0, lower: 1, difference: { mean: -1 / 3, count: 3 } },
    f1: { difference: { mean: 0, low: 0, high: 0 } },
  });
  expect(existsSync(join(cwd, "both.html"))).toBe(true);

  await run("eval", "report", "strict.json");
  expect(readFileSync(join(cwd, "strict.html"), "utf8")).toContain("What did the kiln crack?");
  expect((await run("eval", "report", "set.json")).stderr).toContain("is not a report");
});

test("a report of recall alone is compared and shown too", async () => {
  const { run, json, cwd } = await bench();
  const evaluate = (...more) => run("eval", "locomo", "set.json", "--effort", "fast", ...more);
  await Promise.all([evaluate("--out", "all.json"), evaluate("--out", "one.json", "--conversations", "2")]);
  expect(await json("eval", "compare", "all.json", "one.json")).toMatchObject({
    overall: { "recall@10": { a: 1, b: 1, difference: { count: 1 } } },
    unpaired: { a: 3, b: 0 },
  });
  await run("eval", "report", "all.json");
  expect(readFileSync(join(cwd, "all.html"), "utf8")).toContain("recall@10 by category");
});

test("a judge is measured on wrong and right answers, and its failures are counted apart", async () => {
  const { run, write, read, model, cwd } = await bench(({ prompt }) =>
    prompt.includes("Mumble") ? "Hmm." : verdict(!prompt.includes("Oslo")),
  );
  const row = (generated_answer) => ({ question: "Where?", golden_answer: "Porto", generated_answer });
  write("wrong.json", ["Oslo", "Europe", "Mumble"].map(row));
  expect((await run("eval", "judge", "wrong.json", ...model, "--out", "report.json")).code).toBe(1);
  expect(read().overall).toMatchObject({
    questions: 6,
    errors: 1,
    accepted: { wrong: { mean: 0.5, count: 2 }, right: { mean: 1, count: 3 } },
  });
  await run("eval", "report", "report.json");
  expect(readFileSync(join(cwd, "report.html"), "utf8")).toContain("repeat the gold");
});
