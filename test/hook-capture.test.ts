import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { agent } from "./support/agent.ts";
import { times } from "./support/store.ts";

const QUESTION = "Which search engine?";
const CHOICE = {
  questions: [
    {
      question: QUESTION,
      options: [{ label: "Meilisearch (Recommended)", description: "a separate service" }],
    },
  ],
  answers: { [QUESTION]: "Meilisearch (Recommended)" },
};
const PLAN = {
  plan: `# Plan\nWe decided to index products nightly, never on write.\n\n${"- Edit the next file.\n".repeat(100)}`,
  isAgent: false,
};
const FINDING = "The VAT table is cached in vat.js for 24 hours, so rate changes need a restart.";
const RULE = "Always use pnpm in this repository, never npm.";
const later = { session_id: "two" };

function write(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

async function decide({ hook, prompt }) {
  await prompt(RULE);
  await hook("PostToolUse", { tool_name: "AskUserQuestion", tool_response: CHOICE });
  await hook("PostToolUse", { tool_name: "ExitPlanMode", tool_response: PLAN });
  await hook("SubagentStop", { agent_id: "a", agent_type: "Explore", last_assistant_message: FINDING });
}

function transcriptOf(cwd) {
  const line = (type, content, fields) => ({ type, sessionId: "one", cwd, message: { content }, ...fields });
  const lines = [
    line("user", RULE),
    line("user", [{ type: "tool_result" }], { toolUseResult: CHOICE }),
    line("user", [{ type: "tool_result" }], { toolUseResult: PLAN }),
    line("user", "Look at the VAT table", { isSidechain: true }),
    line("assistant", "", { isSidechain: true, message: { content: FINDING, stop_reason: "end_turn" } }),
  ];
  const timestamp = new Date().toISOString();
  return lines.map((each, place) => JSON.stringify({ ...each, uuid: `u${place}`, timestamp })).join("\n");
}

test("a chosen option and an approved plan brief later conversations, and a subagent's finding is recalled", async () => {
  const user = agent();
  await decide(user);
  await user.hook("SubagentStop", { agent_id: "b", agent_type: "", last_assistant_message: "Run the tests" });
  await user.hook("PostToolUse", {
    tool_name: "ExitPlanMode",
    tool_response: { plan: "Unseen", isAgent: true },
  });
  expect(await user.stored()).toHaveLength(4);
  const { context, notice } = await user.hook("SessionStart", later);
  expect(context).toContain("Which search engine? Chosen: Meilisearch (a separate service)");
  expect(context).toMatch(/approved plan: .*index products nightly/);
  expect([context.includes("VAT"), notice]).toEqual([false, "bethink: 3 memories"]);
  expect(await user.prompt("Why does the new VAT rate need a restart?", later)).toContain(FINDING);
});

test("what a plan rejects or leaves open, and an answer for the moment, become no notes", async () => {
  const { hook, json } = agent();
  const plan = [
    "The bug: total() returns cents instead of euros.",
    "## Rejected alternative\nUse MongoDB instead of Postgres.",
    "## Steps\nWe have not decided whether to shard. We decided on Redis because speed is required.",
  ].join("\n\n");
  await hook("PostToolUse", { tool_name: "ExitPlanMode", tool_response: { plan, isAgent: false } });
  const answers = {
    "The branch has diverged. What should I do?": "Rebase it",
    "Which ORM?": "I don't know, explain the difference first",
    "Which host?": "<private>db7</private>",
  };
  const questions = Object.keys(answers).map((question) => ({ question }));
  await hook("PostToolUse", { tool_name: "AskUserQuestion", tool_response: { questions, answers } });
  expect((await json("notes")).map(({ text }) => text)).toEqual([
    "We decided on Redis because speed is required.",
  ]);
});

test("--undo brings back what was dismissed as wrong", async () => {
  const { run, json } = agent();
  const { id } = await json("remember", RULE);
  await run("dismiss", id, "--wrong");
  await run("dismiss", id, "--undo");
  expect((await json("recall", "pnpm")).items).toMatchObject([{ id }]);
});

test("a subagent is given the notes, also those of its own conversation", async () => {
  const { hook, prompt } = agent();
  await prompt(RULE);
  expect((await hook("SubagentStart", { agent_id: "a", agent_type: "Explore" })).context).toContain(RULE);
});

test("a history gives the same notes through the hooks as imported", async () => {
  const [hooked, imported] = [agent(), agent()];
  await decide(hooked);
  const notes = async ({ json }) =>
    (await json("notes", "--all")).map(({ text, source }) => [text, source]).sort();
  const before = await notes(hooked);
  for (const { home, cwd, run } of [hooked, imported]) {
    write(home, { "one.jsonl": transcriptOf(cwd) });
    await run("import", join(home, "one.jsonl"));
  }
  expect(before.length).toBeGreaterThanOrEqual(3);
  expect(await notes(imported)).toEqual(before);
  expect(await hooked.stored()).toHaveLength(4);
});

test("a long attempt is handed over with its task and its fix", async () => {
  const { shell, edit, prompt } = agent();
  await shell("npm test", {
    error: times(40, (n) => `Column ${n} of the ledger export is misaligned.`).join("\n"),
  });
  await edit("src/ledger.ts");
  await shell("npm test");
  const context = await prompt("Column 39 of the ledger export is misaligned again", later);
  expect(context).toMatch(/Task: Make `npm test` pass.*Edited src\/ledger.ts.*Outcome: success/);
});

test("seed reads every client's instructions, and a client is not told what it loads itself", async () => {
  const { cwd, json, prompt, hook } = agent();
  write(cwd, {
    "CLAUDE.md":
      "@docs/style.md\n\nInvoices are numbered by the ledger service.\n\n- Always use **pnpm** in this repository, never npm",
    "docs/style.md": "Timestamps are stored in the Reykjavik zone.",
    ".cursor/rules/api.mdc": "The gateway throttles webhooks at forty a second.",
    "packages/mail/README.md": "Newsletters are rendered by the Pigeon worker.",
    "vendor/left/README.md": "Someone else's library.",
    "secret/.bethinkignore": "",
    "secret/inner/README.md": "Not to be stored.",
  });
  symlinkSync("CLAUDE.md", join(cwd, "AGENTS.md"));
  expect((await json("seed")).stored).toBe(4);
  await prompt(RULE);
  await prompt("We decided to keep the job queue in Postgres.");
  const { context } = await hook("SessionStart", later);
  expect([context.includes("Postgres"), context.includes("pnpm")]).toEqual([true, false]);
  expect(await prompt("How fast does the gateway throttle webhooks?", later)).toContain("forty");
  expect(await prompt("Which worker renders the newsletters?", later)).toContain("Pigeon");
  const asked = ["Which service are invoices numbered by?", "In which zone are timestamps stored?"];
  for (const question of asked) expect(await prompt(question, later)).toBeUndefined();
  write(cwd, { "CLAUDE.md": "Be brief." });
  expect(await prompt(asked[0], { session_id: "three" })).toBeUndefined();
  expect(await prompt(asked[1], { session_id: "three" })).toContain("Reykjavik");
});

test("the log says what was handed over and why, and holds no text of its own", async () => {
  const { hook, prompt, json, run } = agent();
  await prompt(RULE);
  await hook("Stop", { last_assistant_message: FINDING });
  const [finding, rule] = await json("list");
  await hook("SessionStart", later);
  await prompt("Why does the new VAT rate need a restart?", later);
  expect(await json("log")).toMatchObject([
    {
      occasion: "prompt",
      prompt: expect.stringContaining("new VAT"),
      items: [{ id: finding.id, reason: "relevant" }],
    },
    {
      occasion: "start",
      client: "claude-code",
      thread: "two",
      items: [{ id: rule.id, reason: "note", preview: RULE }],
    },
  ]);
  await run("forget", rule.id);
  expect((await run("log")).stdout).toMatch(/at the start, about \d+ tokens\n\w+ +note\n +\(forgotten\)/);
});

test("an unwanted memory is still recalled but never handed over, and a wrong one is neither", async () => {
  const { hook, prompt, json, run } = agent();
  await prompt(RULE);
  const [{ id }] = await json("list");
  let conversations = 0;
  const fresh = () => ({ session_id: `new-${conversations++}` });
  const seen = async () => [
    (await hook("SessionStart", fresh())).context?.includes(RULE) ?? false,
    (await prompt("Should I use pnpm or npm in this repository?", fresh()))?.includes(RULE) ?? false,
    (await json("recall", "pnpm")).context.includes(RULE),
  ];
  await run("dismiss", id);
  expect(await seen()).toEqual([false, false, true]);
  await run("dismiss", id, "--undo");
  expect(await seen()).toEqual([true, true, true]);
  await run("dismiss", id, "--wrong");
  expect(await seen()).toEqual([false, false, false]);
});
