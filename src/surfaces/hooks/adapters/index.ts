import { BethinkError } from "../../../core/errors.ts";
import type { Adapter } from "../event.ts";
import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import { cursor } from "./cursor.ts";
import { geminiCli } from "./gemini-cli.ts";
import { opencode } from "./opencode.ts";

export const ADAPTERS: Record<string, Adapter> = {
  "claude-code": claudeCode,
  codex,
  "gemini-cli": geminiCli,
  cursor,
  opencode,
};

/** The client that was named, or else the first that has a hook of this name. */
export function clientFor(hook: string, named: string | undefined): string {
  const clients = Object.keys(ADAPTERS);
  if (named !== undefined && !clients.includes(named))
    throw new BethinkError("invalid", `There is no client ${named}. Choose one of ${clients.join(", ")}.`);
  return named ?? clients.find((client) => Object.hasOwn(ADAPTERS[client].hooks, hook)) ?? clients[0];
}
