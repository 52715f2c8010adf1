/** Each real client as bethink's chat model, on a machine where the user has customised it. */
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { copied, judging, sourcesIn, TUNNEL } from "../support/wiki.ts";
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
  if (client === "gemini-cli") addRecordingHook(join(home, ".gemini/settings.json"));
  else expect(await run("bethink", "install", client)).toMatchObject({ code: 0 });
  return machine;
}

function addRecordingHook(file) {
  const hooks = { BeforeAgent: [{ hooks: [{ type: "command", command: `cat > ${file}.captured` }] }] };
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), hooks }));
}

function offeredTools({ tools = [], input = [] }) {
  const offered = [...tools, ...input.flatMap((item) => item.tools ?? [])];
  return offered.flatMap((tool) => tool.functionDeclarations ?? [tool]).map(({ name, type }) => name ?? type);
}

function stringsIn(value) {
  return typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(stringsIn);
}

function playWikiRole(prompt) {
  if (!prompt.includes("You have these tools:"))
    return JSON.stringify({ class: "article", ...judging()({ prompt }).json });
  if (prompt.includes("Action: write_page")) return "Action: finish {}";
  const [source] = sourcesIn(prompt);
  return `Action: write_page ${JSON.stringify({ path: source.page, body: copied(source) })}`;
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

  test("chooses notes, which takes a structured reply", async () => {
    const { model, run } = await customisedMachine(client);
    await run("bethink", "remember", "Invoices go to priya@example.com");
    const note = { memory: 1, quote: "Invoices go to priya＠example.com", gloss: "", standing: true };
    if (client === "codex") note.quote = "Invoices go to priya@example.com";
    model.otherwise = () => ({ text: JSON.stringify({ facts: [], notes: [note], changes: [] }) });
    const { stdout } = await run("bethink", "consolidate", "--json", ...chosen);
    expect(JSON.parse(stdout)).toMatchObject({ notes: 1 });
  });

  test("writes a wiki page, which takes tool calls", async () => {
    const { home, model, run } = await customisedMachine(client);
    const wiki = (...words) => run("bethink", "wiki", ...words, "--vault", join(home, "vault"));
    writeFileSync(join(home, "tunnel.md"), TUNNEL);
    await wiki("init");
    await wiki("add", join(home, "tunnel.md"));
    model.otherwise = (body) => ({ text: playWikiRole(stringsIn(body).join("\n")) });
    expect(await wiki("compile", ...chosen)).toMatchObject({ code: 0 });
    expect((await wiki("search", "tunnel")).stdout).toContain("1988");
    expect(stringsIn(model.requests).join()).toContain("Action: write_page");
  });
});
