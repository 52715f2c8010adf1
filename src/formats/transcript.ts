/** The lines of a Claude Code transcript. Hooks load this, so it uses no schema library. */
import { type Fields, isFields, textIn } from "./imports/entry.ts";
import { approvedPlan, choice, ownWords, type Said } from "./said.ts";

/** Commands whose arguments only set up the client. */
const SETTINGS = /^\/(model|effort|theme|resume|rename|config|mcp|plugins?|add-dir|export|output-style)$/;

/** A rejected call's result ends with what the user typed. The client may add a note, or speak for the user. */
const REJECTION =
  /^The user doesn't want to proceed with this tool use\.[^\n]*the user said:\s(?!The user wants to clarify)([\s\S]*?)(?:\n\nNote: The user's next message[\s\S]*)?$/;

export const EDITING_TOOLS = ["Edit", "MultiEdit", "Write", "NotebookEdit"];

export function isTranscriptLine(value: Fields): boolean {
  const isBookkeeping = "leafUuid" in value || value.type === "file-history-snapshot";
  return typeof value.type === "string" && ("sessionId" in value || "parentUuid" in value || isBookkeeping);
}

/** What a person or the agent said in a line. An agent's words on the way to a tool call are `asides`. */
export function saidIn(given: Fields, { asides = false } = {}): Said[] {
  const line = queuedPromptIn(given) ?? given;
  const { type: speaker, message } = line;
  if ((speaker !== "user" && speaker !== "assistant") || !isFields(message)) return [];
  if (line.isMeta || line.isCompactSummary || line.isApiErrorMessage || message.model === "<synthetic>")
    return [];
  // Of a subagent's conversation, only its final report is kept.
  if (line.isSidechain ? message.stop_reason !== "end_turn" : callsTool(line) && !asides) return [];
  const content = textIn(message.content);
  const text = (speaker === "user" && slashCommandIn(content)) || content;
  const at = typeof line.timestamp === "string" ? line.timestamp : undefined;
  const said: Said[] = [
    { speaker, text },
    ...rejectionsIn(message.content),
    ...decisionsIn(line.toolUseResult),
  ];
  return said.map((each) => ({ ...each, text: ownWords(each.text), at })).filter((each) => each.text !== "");
}

/** What the user typed on rejecting calls of tools. One answer may reject several calls. */
function rejectionsIn(blocks: unknown): Said[] {
  const reasons = (Array.isArray(blocks) ? blocks : [])
    .filter((block) => block?.type === "tool_result" && block.is_error)
    .flatMap(({ content }) => REJECTION.exec(textIn(content))?.[1] ?? []);
  return [...new Set(reasons)].map((text) => ({ speaker: "user", text }));
}

/** The options that the user chose, or the plan that they approved, in the result of a tool. */
export function decisionsIn(result: unknown): Said[] {
  if (!isFields(result)) return [];
  const { plan, isAgent, questions, answers, annotations } = result;
  if (typeof plan === "string") return isAgent === false ? [approvedPlan(plan)] : [];
  if (!Array.isArray(questions) || !isFields(answers)) return [];
  return questions.filter(isFields).flatMap(({ question: asked, options }) => {
    const question = textIn(asked);
    const answer = textIn(answers[question]);
    const option = Array.isArray(options) ? options.find((each) => each?.label === answer) : undefined;
    const annotation = isFields(annotations) && annotations[question];
    const remark = isFields(annotation) ? textIn(annotation.notes) : "";
    return ownWords(answer) === "" ? [] : choice(question, answer, remark || textIn(option?.description));
  });
}

/** The file that a call of a tool changes, if it changes one. */
export function editedFile(tool: unknown, input: unknown): string | undefined {
  const file =
    EDITING_TOOLS.includes(String(tool)) && isFields(input) && (input.file_path ?? input.notebook_path);
  return typeof file === "string" ? file : undefined;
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
