/** The adapters, on payloads in the shapes that each client sends. `test/clients` runs the real ones. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { agent } from "./support/agent.ts";

const RULE = "We decided to use pnpm, never npm.";

function agentIn(client) {
  const user = agent();
  const common =
    client === "cursor"
      ? { conversation_id: "one", workspace_roots: [user.cwd], cursor_version: "3.20.17" }
      : { session_id: "one", cwd: user.cwd };
  async function send(hook, fields = {}, as = client) {
    const input = `\uFEFF${JSON.stringify({ ...common, ...fields })}`;
    const { code, stdout, stderr } = await user.feed(input, "hook", hook, "--client", as);
    expect([code, stderr]).toEqual([0, ""]);
    return JSON.parse(stdout || "{}");
  }
  const attempts = async () => JSON.stringify(await user.json("learn", "attempts"));
  return { ...user, send, attempts };
}

test("Cursor captures once though it also runs Claude Code's hooks, and is briefed again after a compaction", async () => {
  const { send, stored, cwd } = agentIn("cursor");
  expect(await send("beforeSubmitPrompt", { prompt: RULE })).toEqual({ continue: true });
  await send("UserPromptSubmit", { prompt: RULE, session_id: "other", cwd }, "claude-code");
  await send("afterAgentResponse", { text: "I switched the lockfile." });
  await send("beforeSubmitPrompt", { prompt: "A window with no folder", workspace_roots: [] });
  expect(await stored()).toEqual([RULE, "I switched the lockfile."]);
  expect(await send("sessionStart", { conversation_id: "two" })).toEqual({
    additional_context: expect.stringContaining(RULE),
  });
  await send("preCompact");
  expect((await send("beforeSubmitPrompt", { prompt: "go on" })).additional_context).toMatch(
    /compacted.*pnpm/s,
  );
  expect(await send("beforeSubmitPrompt", { prompt: "go on" })).toEqual({ continue: true });
});

test("in Cursor only an exit code of 0, in the same folder, fixes a failure", async () => {
  const { send, attempts } = agentIn("cursor");
  const shell = (working_directory) => ({
    tool_name: "Shell",
    tool_input: { command: "make", working_directory },
  });
  await send("postToolUseFailure", { ...shell("api"), failure_type: "error", error_message: "No rule" });
  await send("afterFileEdit", { file_path: "Makefile" });
  await send("postToolUse", { ...shell("api"), tool_output: "Building" });
  await send("postToolUse", { ...shell("web"), tool_output: '{"exitCode":0,"stdout":""}' });
  expect(await attempts()).not.toContain("make");
  await send("postToolUse", { ...shell("api"), tool_output: '{"exitCode":0,"stdout":""}' });
  expect(await attempts()).toContain("Make `make` pass");
});

test("a command of Codex's has no status unless its transcript gives one", async () => {
  const { send, attempts, home } = agentIn("codex");
  const transcript_path = join(home, "rollout.jsonl");
  const rows = Object.entries({ a: 2, c: 0 }).map(([id, exit_code]) => ({
    payload: { item: { id, exit_code } },
  }));
  writeFileSync(transcript_path, `${rows.map((row) => JSON.stringify(row)).join("\n")}\n{"id":"b`);
  const make = { transcript_path, tool_name: "Bash", tool_input: { command: "make" }, tool_response: "" };
  await send("PostToolUse", { ...make, tool_use_id: "a" });
  const patch = "*** Begin Patch\n*** Update File: Makefile\n*** End Patch";
  await send("PostToolUse", { tool_name: "apply_patch", tool_input: { command: patch } });
  await send("PostToolUse", { ...make, tool_use_id: "b" });
  expect(await attempts()).not.toContain("make");
  await send("PostToolUse", { ...make, tool_use_id: "c" });
  expect(await attempts()).toContain("Make `make` pass");
});

test("a prompt in Gemini CLI is stored without earlier hook output and attached files", async () => {
  const { send, stored } = agentIn("gemini-cli");
  const context = "<hook_context>&lt;bethink-memory&gt;\nOld\n&lt;/bethink-memory&gt;</hook_context>\n\n";
  const files =
    "\n--- Content from referenced files ---\nContent from @a.txt:\nA file\n--- End of content ---";
  await send("BeforeAgent", { prompt: context + RULE + files });
  await send("AfterAgent", { prompt_response: "[no response text]" });
  expect(await stored()).toEqual([RULE]);
  expect((await send("SessionStart", { session_id: "two" })).systemMessage).toBe("bethink: 1 memory");
});

const questions = [
  { id: "db", question: "Which database?", options: [{ label: "SQLite", description: "One file" }] },
];

test.each([
  [
    "codex",
    "PostToolUse",
    {
      tool_name: "request_user_input",
      tool_input: { questions },
      tool_response: '{"answers":{"db":{"answers":["SQLite"]}}}',
    },
  ],
  [
    "gemini-cli",
    "AfterTool",
    {
      tool_name: "ask_user",
      tool_input: { questions },
      tool_response: { llmContent: '{"answers":{"0":"SQLite"}}' },
    },
  ],
  ["opencode", "tool", { tool: "question", args: { questions }, metadata: { answers: [["SQLite"]] } }],
])("an option chosen in %s is stored as a decision", async (client, hook, payload) => {
  const { send, json } = agentIn(client);
  await send(hook, payload);
  expect(await json("list")).toMatchObject([
    { kind: "decision", text: "Which database? Chosen: SQLite (One file)" },
  ]);
});
