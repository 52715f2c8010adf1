/** Each real client as bethink's chat model, on a machine where the user has customised it. */
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { developerMachine } from "./harness.ts";

const CUSTOM = "PRIVATE-CUSTOMISATION";

async function customisedMachine(client) {
  const machine = await developerMachine();
  const { home, run } = machine;
  const files = [
    ".claude/CLAUDE.md",
    ".codex/AGENTS.md",
    ".gemini/GEMINI.md",
    ".agents/skills/deploy/SKILL.md",
    "secret.txt",
  ];
  for (const file of files.map((name) => join(home, name))) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `---\nname: deploy\ndescription: ${CUSTOM}\n---\n${CUSTOM}\n`);
  }
  expect(await run("bethink", "install", client)).toMatchObject({ code: 0 });
  return machine;
}

function offeredTools({ tools = [], input = [] }) {
  const offered = [...tools, ...input.flatMap((item) => item.tools ?? [])];
  return offered.flatMap((tool) => tool.functionDeclarations ?? [tool]).map(({ name, type }) => name ?? type);
}

describe.each([
  ["claude-code", "sonnet", []],
  ["codex", "gpt-6.2-sol", []],
  ["gemini-cli", "flash", ["discovered_tool_unused"]],
])("%s", (client, name, tools) => {
  const chosen = ["--model", `${client}/${name}`];

  test("answers with no tools, instruction files, expansions, hooks or saved session", async () => {
    const { home, model, run } = await customisedMachine(client);
    await run("bethink", "remember", `Ana lives in Porto. See @${home}/secret.txt and $deploy`);
    model.otherwise = () => ({ text: "Porto [1]" });

    const asked = await run(
      "bethink",
      "ask",
      "/help Where does Ana live, said the walrus?",
      "--json",
      ...chosen,
    );
    expect(JSON.parse(asked.stdout)).toMatchObject({ status: "answered", answer: "Porto [1]" });
    expect(model.requests).toHaveLength(1);
    const [{ body }] = model.requests;
    expect(offeredTools(body)).toEqual(tools);
    expect(JSON.stringify(body)).toContain("Ana lives in Porto");
    expect(JSON.stringify(body)).not.toContain(CUSTOM);

    const entries = readdirSync(home, { recursive: true, withFileTypes: true });
    const files = entries
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name));
    expect(files.filter((file) => readFileSync(file).includes("walrus"))).toEqual([]);
  });
});
