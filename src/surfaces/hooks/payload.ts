import { BethinkError } from "../../core/errors.ts";
import { type Fields, isFields } from "../../formats/imports/entry.ts";
import { parseJson } from "../../formats/json.ts";

/** A hook's input, as typed in Claude Code's SDK. Which optional fields are set depends on the event. */
export interface Payload {
  session_id: string;
  cwd: string;
  transcript_path?: string;
  /** Set inside a subagent. */
  agent_id?: string;
  source?: string;
  prompt?: string;
  last_assistant_message?: string;
  tool_name?: string;
  tool_input?: Fields;
  error?: string;
  is_interrupt?: boolean;
}

export interface Output {
  /** Added to the agent's context. */
  context?: string;
  /** Shown to the user. */
  warning?: string;
}

export function payloadIn(input: string): Payload {
  const value = parseJson(input, "The hook's input is not JSON");
  if (isFields(value) && typeof value.session_id === "string" && typeof value.cwd === "string") {
    return { ...value, session_id: value.session_id, cwd: value.cwd };
  }
  throw new BethinkError("invalid", "The hook's input has no session_id and cwd.");
}

export function outputFor(event: string, { context, warning }: Output): string {
  if (!context && !warning) return "";
  const hookSpecificOutput = context ? { hookEventName: event, additionalContext: context } : undefined;
  return `${JSON.stringify({ hookSpecificOutput, systemMessage: warning })}\n`;
}
