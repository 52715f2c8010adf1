import * as z from "zod/mini";
import type { Call, HeadlessClient, Launch, Outcome, Output } from "./client.ts";
import { parseEvents } from "./events.ts";

const count = z.catch(z.number(), 0);

const result = z.object({
  type: z.literal("result"),
  is_error: z.boolean(),
  result: z.optional(z.string()),
  errors: z.optional(z.array(z.string())),
  stop_reason: z.nullish(z.string()),
  usage: z.object({
    input_tokens: count,
    cache_creation_input_tokens: count,
    cache_read_input_tokens: count,
    output_tokens: count,
  }),
});

export function claudeCode(): HeadlessClient {
  return {
    command: "claude",
    packageName: "@anthropic-ai/claude-code",
    login: "Run `claude auth login`.",
    sigils: /@/g,
    prepare,
    parse,
  };
}

async function prepare({ model, systemFile }: Call): Promise<Launch> {
  return {
    args: [
      "--print",
      // This turns off CLAUDE.md, hooks, skills, plugins and MCP servers. `--bare` would turn off the login too.
      "--safe-mode",
      "--tools=",
      "--strict-mcp-config",
      "--disable-slash-commands",
      "--no-session-persistence",
      "--output-format=stream-json",
      "--verbose",
      `--system-prompt-file=${systemFile}`,
      `--model=${model}`,
    ],
    env: {
      // bethink may itself be running under Claude Code, and this call is no part of that conversation.
      CLAUDECODE: undefined,
      CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
      // bethink retries too. One retry is left for renewing a login.
      CLAUDE_CODE_MAX_RETRIES: "1",
      // With a low limit, the client continues a long reply in a second turn, and reports only that part.
      CLAUDE_CODE_MAX_OUTPUT_TOKENS: undefined,
      DISABLE_AUTOUPDATER: "1",
      DISABLE_COMPACT: "1",
    },
  };
}

function parse({ stdout }: Output): Outcome {
  const end = parseEvents(stdout, result).at(-1);
  if (!end) return undefined;
  if (end.stop_reason === "refusal") return { refusal: "refusal" };
  const { input_tokens, cache_creation_input_tokens, cache_read_input_tokens, output_tokens } = end.usage;
  const tokens = {
    input: input_tokens + cache_creation_input_tokens + cache_read_input_tokens,
    output: output_tokens,
  };
  if (!end.is_error) return { text: end.result ?? "", tokens };
  const error = end.result ?? end.errors?.join(" ") ?? "It gave no reason.";
  return error.includes("output token maximum") ? { text: "", tokens, cutShort: true } : { error };
}
