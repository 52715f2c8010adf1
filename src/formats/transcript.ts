/** The lines of a Claude Code transcript. Hooks load this, so it uses no schema library. */
import { type Fields, isFields, textIn } from "./imports/entry.ts";

/** Blocks that the agent's harness inserts in a user's message. An unclosed tag is the user's own text. */
const HARNESS_BLOCKS =
  /<(system-reminder|(?:local-)?command-[a-z]+|bash-(?:input|stdout|stderr)|[a-z-]+-hook|task-notification|ide_[a-z_]+|bethink-[a-z]+)\b[^<>]*>[\s\S]*?<\/\1>/gi;
/** The `context` of a recall, pasted back. */
const RECALLED =
  /^\w{3} \d\d? \w{3} \d{4}\n\[(?:\d+|\d+, outdated|current)\] .*(?:\n(?:\[(?:\d+|\d+, outdated|current)\] | {2}).*)*/gm;
const HARNESS_NOTICE = /^(\[Request interrupted by user|Caveat: The messages below were generated)/;
/** Commands whose arguments only set up the client. */
const SETTINGS = /^\/(model|effort|theme|resume|rename|config|mcp|plugins?|add-dir|export|output-style)$/;

export interface TranscriptMessage {
  speaker: "user" | "assistant";
  text: string;
  at?: string;
}

export function isTranscriptLine(value: Fields): boolean {
  const isBookkeeping = "leafUuid" in value || value.type === "file-history-snapshot";
  return typeof value.type === "string" && ("sessionId" in value || "parentUuid" in value || isBookkeeping);
}

/** What a person or the agent said in a line, if anything. An agent's words on the way to a tool call are `asides`. */
export function saidIn(given: Fields, { asides = false } = {}): TranscriptMessage | undefined {
  const line = queuedPromptIn(given) ?? given;
  const { type: speaker, message } = line;
  if ((speaker !== "user" && speaker !== "assistant") || !isFields(message)) return undefined;
  if (line.isMeta || line.isSidechain || line.isCompactSummary || line.isApiErrorMessage) return undefined;
  if (callsTool(line) && !asides) return undefined;
  const content = textIn(message.content);
  const text = ownWords((speaker === "user" && slashCommandIn(content)) || content);
  const at = typeof line.timestamp === "string" ? line.timestamp : undefined;
  return text === "" || message.model === "<synthetic>" ? undefined : { speaker, text, at };
}

/** A reply's blocks may each have a line of their own, so a call can also show that the line before was an aside. */
export function callsTool({ type, message, isSidechain }: Fields): boolean {
  if (type !== "assistant" || isSidechain || !isFields(message)) return false;
  const blocks = Array.isArray(message.content) ? message.content : [];
  return message.stop_reason === "tool_use" || blocks.some((block) => block?.type === "tool_use");
}

/** A prompt that was typed while the agent worked is an attachment. This gives it as a user's line. */
function queuedPromptIn(line: Fields): Fields | undefined {
  if (!isFields(line.attachment)) return undefined;
  const { type, prompt, commandMode = "prompt", origin, isMeta } = line.attachment;
  const isTyped = commandMode === "prompt" && !isMeta && (!isFields(origin) || origin.kind === "human");
  return type === "queued_command" && isTyped
    ? { ...line, type: "user", message: { content: prompt } }
    : undefined;
}

/** A slash command as it was typed. One with no arguments holds none of the user's words. */
function slashCommandIn(text: string): string | undefined {
  if (!text.startsWith("<command-")) return undefined;
  const [name, given] = ["name", "args"].map((part) =>
    new RegExp(`<command-${part}>([^]*?)</command-${part}>`).exec(text)?.[1].trim(),
  );
  return name && given && !SETTINGS.test(name) ? `${name} ${given}` : undefined;
}

/** Removes private blocks, and any text that a program inserted. */
export function ownWords(text: string): string {
  const own = withoutPrivate(text.replace(HARNESS_BLOCKS, "")).replace(RECALLED, "").trim();
  return HARNESS_NOTICE.test(own) ? "" : own;
}

/** One `<private>` may hold another, and one that is never closed hides all after it. */
function withoutPrivate(text: string): string {
  let depth = 0;
  const kept = text.split(/(<\/?private\b[^<>]*>)/i).filter((part, place) => {
    if (place % 2 === 0) return depth === 0;
    depth = Math.max(depth + (part.startsWith("</") ? -1 : 1), 0);
    return false;
  });
  return kept.join("");
}
