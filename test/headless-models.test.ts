import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { connect } from "../src/models/chat/connect.ts";
import { buildPrompt } from "../src/models/chat/headless/prompt.ts";
import { newUser, outcomeOf } from "./support/cli.ts";
import { CLIENTS, recordings, saying, standIn } from "./support/stand-in-client.ts";

const QUESTION = { messages: [{ role: "user", content: "Where does Ana live?" }] };
const HANGS = { script: "process.on('SIGTERM', () => {}); setInterval(() => {}, 1000)" };

afterEach(() => vi.unstubAllEnvs());

async function modelOn(client, ...outputs) {
  vi.unstubAllEnvs();
  const program = standIn(client, ...outputs);
  for (const [name, value] of Object.entries(program.variables)) vi.stubEnv(name, value);
  const { generate } = await connect(`${client}/any`, undefined);
  return {
    ...program,
    reply: (request = QUESTION, signal = new AbortController().signal) => generate(request, signal),
  };
}

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

describe.each(CLIENTS)("%s", (client) => {
  const recorded = recordings(client);

  test("`ask` sends the memories on stdin, from an empty folder, and leaves nothing behind", async () => {
    const { variables, calls, temporary } = standIn(client, recorded.reply);
    const { run, json } = newUser(variables);
    await run("remember", "Ana lives in Porto");
    expect(calls()).toEqual([]);

    expect(await json("ask", "Where does Ana live?", "--model", `${client}/any`)).toMatchObject({
      answer: "Porto [1]",
    });
    const [{ args, input, files, hooks }] = calls();
    expect(input).toContain("Ana lives in Porto");
    expect(args.join(" ")).not.toContain("Ana");
    expect({ files, hooks }).toEqual({ files: [], hooks: "off" });
    expect(readdirSync(temporary).filter((name) => name.startsWith("bethink-chat"))).toEqual([]);
  });

  test("tokens include those that were cached or spent on thinking", async () => {
    const { reply } = await modelOn(client, recorded.reply);
    expect((await reply()).tokens).toEqual({ input: 120, output: 7 });
  });

  test("a tool is described in the system prompt, and its call and result are passed as text", async () => {
    const { reply, calls } = await modelOn(
      client,
      saying(client, 'I will look.\nAction: search {"for": "Ana"}'),
    );
    const tools = [{ name: "search", description: "Finds a page.", parameters: { type: "object" } }];
    const { text, toolCalls } = await reply({ ...QUESTION, tools });
    expect({ text, toolCalls }).toMatchObject({
      text: "I will look.",
      toolCalls: [{ name: "search", input: '{"for": "Ana"}' }],
    });

    const result = { role: "tool", name: "search", callId: toolCalls[0].id, content: "Porto" };
    await reply({
      messages: [...QUESTION.messages, { role: "assistant", content: text, toolCalls }, result],
      tools,
    });
    expect(calls()[1].system).toContain("- search: Finds a page.");
    expect(calls()[1].input).toMatch(/Action: search .*<result>\nPorto/s);
  });

  test.each(
    [
      ["logged out", "refused", /is not logged in\. Run `/],
      ["bad key", "refused", /is not logged in/],
      ["usage limit", "refused", /has reached its plan's usage limit/],
      ["unknown model", "refused", /is not a model that/],
      ["overflow", "overflow", /failed/],
      ["overflow before sending", "overflow", /failed/],
      ["outage", "outage", /failed/],
    ].filter(([name]) => name in recorded),
  )("%s fails as %s", async (name, failure, message) => {
    const { reply } = await modelOn(client, recorded[name]);
    await expect(reply()).rejects.toMatchObject({
      failure,
      isAboutRequest: failure === "overflow",
      message: expect.stringMatching(message),
    });
  });

  test("a refusal is no answer, and is not retried", async () => {
    const { variables, calls } = standIn(client, recorded.refusal);
    const { run } = newUser(variables);
    await run("remember", "Ana lives in Porto");
    const { code, stderr } = await run("ask", "Where does Ana live?", "--model", `${client}/any`);
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(/refused|flagged|blocked/) });
    expect(calls()).toHaveLength(1);
  });

  test("a missing client is named, with how to install it", async () => {
    const { reply, home } = await modelOn(client, recorded.reply);
    vi.stubEnv("PATH", home);
    await expect(reply()).rejects.toMatchObject({
      failure: "refused",
      message: expect.stringMatching(/on the PATH.*npm install/),
    });
  });
});

test.each(["claude-code", "codex"])("%s reports a reply that was cut off", async (client) => {
  const { reply } = await modelOn(client, recordings(client)["cut short"]);
  expect((await reply()).cutShort).toBe(true);
});

test("a client that lacks a flag is not run without it, and one that prints nothing gives no reply", async () => {
  const { reply } = await modelOn(
    "claude-code",
    { status: 1, stderr: "error: unknown option '--safe-mode'" },
    { status: 0 },
  );
  await expect(reply()).rejects.toMatchObject({
    failure: "refused",
    message: expect.stringContaining("Update the client"),
  });
  await expect(reply()).rejects.toMatchObject({ failure: "outage" });
});

test("a model's name cannot be a flag or a command", async () => {
  for (const name of ["--yolo", "a&b", "a b"])
    await expect(connect(`gemini-cli/${name}`, undefined)).rejects.toThrow("is not the name of a model");
});

test("an abort kills even a client that ignores SIGTERM", async () => {
  const { reply, calls, temporary } = await modelOn("claude-code", HANGS);
  const controller = new AbortController();
  const replied = reply(QUESTION, controller.signal);
  await expect.poll(calls, { timeout: 20_000 }).toHaveLength(1);
  controller.abort(new Error("Too late."));
  await expect(replied).rejects.toThrow("Too late.");
  expect(isRunning(calls()[0].pid)).toBe(false);
  expect(readdirSync(temporary)).toEqual([]);
});

test("Ctrl-C stops the client, and deletes the prompt", async () => {
  const { variables, calls, temporary } = standIn("claude-code", HANGS);
  const { run, start } = newUser(variables);
  await run("remember", "Ana lives in Porto");
  const asking = start("ask", "Where does Ana live?", "--model", "claude-code/any");
  await expect.poll(calls, { timeout: 20_000 }).toHaveLength(1);
  asking.kill("SIGINT");
  expect((await outcomeOf(asking)).code).toBe(130);
  expect(isRunning(calls()[0].pid)).toBe(false);
  expect(readdirSync(temporary).filter((name) => name.startsWith("bethink-chat"))).toEqual([]);
});

test.each([
  ["codex", ".codex/auth.json", "process.env.CODEX_HOME + '/auth.json'"],
  ["gemini-cli", ".gemini/oauth_creds.json", "process.env.GEMINI_CLI_HOME + '/.gemini/oauth_creds.json'"],
])("%s finds the user's login, and the user keeps the one that it renews", async (client, login, lent) => {
  const script = `const old = fs.readFileSync(${lent}, "utf8"); fs.rmSync(${lent}); fs.writeFileSync(${lent}, "new"); old`;
  const { reply, calls, home } = await modelOn(client, { ...recordings(client).reply, script });
  mkdirSync(join(home, login, ".."));
  writeFileSync(join(home, login), "old");
  await reply();
  expect([calls()[0].seen, readFileSync(join(home, login), "utf8")]).toEqual(["old", "new"]);
});

test("Codex keeps its own home if its login is in the keyring, but not that home's settings", async () => {
  const { reply, calls, home } = await modelOn("codex", {
    ...recordings("codex").reply,
    script: "process.env.CODEX_HOME",
  });
  mkdirSync(join(home, ".codex"));
  writeFileSync(join(home, ".codex/config.toml"), 'cli_auth_credentials_store = "keyring"\nnotify = ["say"]');
  await reply();
  const [{ seen, args }] = calls();
  expect(seen).toBe(join(home, ".codex"));
  expect(args).toEqual(
    expect.arrayContaining(["--ignore-user-config", '--config=cli_auth_credentials_store="keyring"']),
  );
  expect(args.join(" ")).not.toContain("notify");
});

test("`doctor` finds the client without calling the model", async () => {
  const { variables, calls } = standIn("codex");
  const { stdout } = await newUser(variables).run("doctor", "--model", "codex/any");
  expect(stdout).toContain("version 1.2.3 is installed");
  expect(calls()).toEqual([]);
});

test("a hook does nothing in a client that bethink started", async () => {
  for (const [BETHINK_HOOKS, stored] of [
    ["off", false],
    ["", true],
  ]) {
    const { feed, run, cwd, enterRepository } = newUser({ BETHINK_HOOKS });
    enterRepository();
    const prompt = "We decided to deploy the billing service on Fridays only";
    await feed(JSON.stringify({ session_id: "s", cwd, prompt }), "hook", "UserPromptSubmit");
    expect((await run("list")).stdout.includes("Fridays")).toBe(stored);
  }
});

test("no text can expand in a client or pass for a turn, and a quotation comes back as it was", () => {
  const piece = fc.constantFrom(
    "@",
    "$",
    "＠",
    "﹫",
    "＄",
    "﹩",
    "⟦＠0⟧",
    "/help",
    "a",
    "\n",
    "=== assistant 0 ===",
  );
  const text = fc.array(piece).map((pieces) => pieces.join(""));
  const holds = fc.property(text, (content) => {
    const { input, unmask } = buildPrompt([{ role: "user", content }], /[@$]/g);
    const [heading] = input.split("\n");
    expect(input).not.toMatch(/^\/|[@$]/);
    expect(input).not.toContain(heading.replace("user", "assistant"));
    expect(unmask(input.slice(heading.length + 1))).toBe(content);
  });
  fc.assert(holds, { seed: 1, numRuns: 2_000 });
});
