/** Drives each real client through bethink's whole life in it, and asserts on what the model received. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { developerMachine } from "./harness.ts";
import { offersTools } from "./scripted-model.ts";

const RULE = "We decided to use pnpm, never npm.";
const FACT = "The staging database listens on port 6543.";
const FULL = 900_000;

/** How each client is started, and how its model calls tools. `trusting` lets it run shell commands. */
const CLIENTS = {
  "claude-code": {
    start: ["claude", "--permission-mode", "default", "-p"],
    trusting: ["claude", "--allowedTools", "Bash", "-p"],
    resume: ["claude", "--continue", "-p"],
    shell: (command) => ({ tool: "Bash", input: { command } }),
    remember: (input) => ({ tool: "mcp__bethink__remember", input }),
    compact: (say) => say("resume", "/compact"),
    instructions: "CLAUDE.md",
    settings: [],
  },
  codex: {
    // The flag stands in for the user's answer to the trust prompt, which only the interactive client shows.
    start: ["codex", "exec", "--dangerously-bypass-hook-trust"],
    trusting: ["codex", "exec", "--dangerously-bypass-hook-trust", "--sandbox", "workspace-write"],
    resume: ["codex", "exec", "--dangerously-bypass-hook-trust", "resume", "--last"],
    shell: (cmd) => ({ tool: "exec_command", input: { cmd } }),
    remember: (input) => ({ tool: "remember", namespace: "mcp__bethink", input }),
    compact: overflow,
    instructions: "AGENTS.md",
    settings: [".codex/config.toml"],
  },
  "gemini-cli": {
    start: ["gemini", "-p"],
    trusting: ["gemini", "--yolo", "-p"],
    resume: ["gemini", "--resume", "latest", "-p"],
    shell: (command) => ({ tool: "run_shell_command", input: { command } }),
    remember: (input) => ({ tool: "mcp_bethink_remember", input }),
    compact: overflow,
    instructions: "GEMINI.md",
    settings: [".gemini/settings.json"],
  },
  opencode: {
    start: ["opencode", "run"],
    trusting: ["opencode", "run"],
    resume: ["opencode", "run", "--continue"],
    shell: (command) => ({ tool: "bash", input: { command, description: "Run it" } }),
    remember: (input) => ({ tool: "bethink_remember", input }),
    compact: overflow,
    instructions: "AGENTS.md",
    settings: [".config/opencode/opencode.json"],
  },
};

/** Reports a full context in the middle of a turn, so that the client compacts by itself. */
function overflow(say, { remember }) {
  return say("resume", "Go on", { ...remember({ text: FACT }), tokens: FULL });
}

/** `say` runs one turn, and returns the last request that the agent's model got in it. */
function speakerFor({ model, run }, client) {
  return async (how, prompt, ...turns) => {
    model.script(...turns);
    model.requests.length = 0;
    // opencode would put quotes around an argument that has spaces.
    const words = client === CLIENTS.opencode ? prompt.split(" ") : [prompt];
    const outcome = await run(...client[how], ...words);
    expect(outcome.code, outcome.stderr).toBe(0);
    return JSON.stringify(model.requests.findLast(({ body }) => offersTools(body))?.body);
  };
}

async function installed(...words) {
  const machine = await developerMachine();
  const read = (file) => readFileSync(join(machine.home, file), "utf8");
  const files = Object.values(CLIENTS).flatMap(({ settings }) => settings);
  const before = Object.fromEntries(files.map((file) => [file, read(file)]));
  // The store is chosen by a variable that the clients never get.
  const store = join(machine.home, "chosen.db");
  machine.env.BETHINK_STORE = store;
  const outcome = await machine.run("bethink", "install", ...words);
  expect(outcome.code, outcome.stderr).toBe(0);
  delete machine.env.BETHINK_STORE;
  const json = async (...command) =>
    JSON.parse((await machine.run("bethink", "--store", store, "--json", ...command)).stdout);
  const stored = async () => (await json("list")).map(({ text }) => text).reverse();
  return { ...machine, read, before, json, stored };
}

describe.each(Object.entries(CLIENTS))("%s", (name, client) => {
  test("remembers across conversations and a compaction, until it is uninstalled", async () => {
    const machine = await installed(name);
    const say = speakerFor(machine, client);
    const first = await say("start", RULE, client.remember({ text: FACT }), {
      text: "I will use pnpm from now on.",
    });
    expect(first).not.toContain("bethink-memory");
    expect(await machine.stored()).toEqual([RULE, FACT, "I will use pnpm from now on."]);

    const question = "Which port does the staging database listen on?";
    const second = await say("start", question);
    expect([second.includes(RULE), second.includes(FACT)]).toEqual([true, true]);
    expect((await machine.stored()).slice(3)).toEqual([question]);

    await client.compact(say, client);
    const afterwards = await say("resume", "Now write the migration");
    expect(afterwards).toMatch(/Where this conversation stood before it was compacted.*staging database/);
    expect(afterwards).toContain(RULE);

    await machine.run("bethink", "uninstall");
    for (const file of client.settings) expect(machine.read(file)).toBe(machine.before[file]);
    const last = await say("start", "Which package manager do we use?");
    expect(last).not.toMatch(/bethink[-_]memory|bethink_|mcp__bethink|pnpm, never/);
    expect(await machine.stored()).not.toContain("Which package manager do we use?");
  });

  test("learns from a command that fails and then passes, by its exit status alone", async () => {
    const machine = await installed(name);
    writeFileSync(join(machine.cwd, "check.js"), 'process.exit(require("fs").existsSync("ready") ? 0 : 3);');
    const steps = ["node check.js", "touch ready", "node check.js"].map(client.shell);
    await speakerFor(machine, client)("trusting", "Make the check pass", ...steps);
    const attempts = await machine.json("learn", "attempts");
    expect(JSON.stringify(attempts)).toContain("Make `node check.js` pass");
  });

  test("is not told what its own instruction file says", async () => {
    const machine = await installed(name);
    const say = speakerFor(machine, client);
    await say("start", RULE);
    writeFileSync(join(machine.cwd, client.instructions), `${RULE}\n`);
    expect((await say("start", "Add a login page")).split(RULE)).toHaveLength(2);
  });
});

test("what one client learns, the others know", async () => {
  const machine = await installed();
  const clients = Object.values(CLIENTS);
  const rules = [
    RULE,
    "Always write dates in UTC.",
    "Never commit to the main branch.",
    "Always indent with tabs.",
  ];
  for (const [place, client] of clients.entries()) await speakerFor(machine, client)("start", rules[place]);
  for (const client of clients) {
    const received = await speakerFor(machine, client)("start", "Add a login page");
    expect(rules.filter((rule) => received.includes(rule))).toEqual(rules);
  }
});
