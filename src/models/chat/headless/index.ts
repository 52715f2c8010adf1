/** Uses a coding client that the user has installed, and its login, as a chat model. Each call is one process. */
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { BethinkError } from "../../../core/errors.ts";
import { classifyClientFailure } from "../../failures.ts";
import type { HeadlessProvider } from "../providers.ts";
import { parseAction, toolsAsText } from "../text-tools.ts";
import { type Generate, tokensOf } from "../types.ts";
import { claudeCode } from "./claude-code.ts";
import type { HeadlessClient, Launch, Output } from "./client.ts";
import { codex } from "./codex.ts";
import { geminiCli } from "./gemini-cli.ts";
import { runClient } from "./process.ts";
import { buildPrompt, type Prompt } from "./prompt.ts";
import { Scratch } from "./scratch.ts";

const CLIENTS: Record<HeadlessProvider, () => HeadlessClient> = {
  "claude-code": claudeCode,
  codex,
  "gemini-cli": geminiCli,
};

/** The name becomes an argument, which on Windows passes through cmd.exe. */
const MODEL_NAME = /^\w[\w.:@/[\]-]*$/;
const VERSION_MS = 30_000;

export function connectHeadless(provider: HeadlessProvider, model: string): Generate {
  if (!MODEL_NAME.test(model))
    throw new BethinkError("invalid", `${JSON.stringify(model)} is not the name of a model of ${provider}.`);
  const client = CLIENTS[provider]();
  return async (request, signal, onText) => {
    const { messages, tools = [] } = request;
    const prompt = buildPrompt(tools.length > 0 ? toolsAsText(messages, tools) : messages, client.sigils);
    const output = await callClient(client, model, prompt, signal);
    const outcome = client.parse(output) ?? { error: describeExit(output) };
    if ("error" in outcome) throw classifyClientFailure(outcome.error, `${provider}/${model}`, client.login);
    if ("refusal" in outcome) return outcome;
    const text = prompt.unmask(outcome.text);
    const reply =
      tools.length > 0 ? parseAction(text, `call_${messages.length}`, tools) : { text, toolCalls: [] };
    onText?.(reply.text);
    return {
      ...reply,
      cutShort: outcome.cutShort ?? false,
      tokens: tokensOf(outcome.tokens, request, reply),
    };
  };
}

/** Asks the client for its version, which costs nothing. Rejects if it is missing or does not start. */
export async function readVersion(provider: HeadlessProvider): Promise<string> {
  const signal = AbortSignal.timeout(VERSION_MS);
  const output = await runClient(CLIENTS[provider](), { args: ["--version"], signal });
  const version = /\d+\.\d+\S*/.exec(output.stdout)?.[0];
  if (output.status === 0 && version) return version;
  throw new BethinkError("unavailable", `The client does not start: ${describeExit(output)}`);
}

async function callClient(
  client: HeadlessClient,
  model: string,
  { system, input }: Prompt,
  signal: AbortSignal,
): Promise<Output> {
  const { path: scratch, cwd, lend, close } = new Scratch();
  try {
    const systemFile = join(scratch, "system.md");
    await writeFile(systemFile, system);
    const run = (launch: Launch): Promise<Output> => runClient(client, { ...launch, cwd, signal });
    const launch = await client.prepare({ model, scratch, systemFile, run, lend });
    return await runClient(client, { ...launch, cwd, input, signal });
  } finally {
    close();
  }
}

/** What a client printed as it failed, without warnings and stack frames. */
function describeExit({ stderr, status }: Output): string {
  const lines = stripVTControlCharacters(stderr).split(/\r?\n/);
  const said = lines.filter((line) => !/^(\s+at |warning\b|\s*$)/i.test(line)).join(" ");
  return said || `It ended with ${status}, and gave no reply.`;
}
