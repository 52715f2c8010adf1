/** Tool calls for a model that only reads and writes text. */
import { asData, DATA_NOTICE } from "../../core/prompt.ts";
import type { ChatMessage, ChatReply, ToolDescription } from "./types.ts";

const ACTION = /^[ \t*`]*Action\b[ \d*]*:[\s*`]*([\w-]+)[ \t]*([\s\S]*)/im;
/** A model may go on to make up the result, and the turns after it. */
const INVENTED = /\n\s*(?:<result|(?:Observation|Thought|Action)\b)/i;

/** An action as a model should write it, for worked examples. */
export function actionLine({ name, input }: { name: string; input: string }): string {
  return `Action: ${name} ${input}`;
}

/** Describes the tools in the system message, and rewrites earlier calls and results as plain messages. */
export function toolsAsText(messages: ChatMessage[], tools: ToolDescription[]): ChatMessage[] {
  const manual = [
    "You have these tools:",
    ...tools.map(
      ({ name, description, parameters }) => `- ${name}: ${description} Input: ${JSON.stringify(parameters)}`,
    ),
    `To call one, think briefly, then end your reply with one line:\nAction: NAME {"field": "value"}`,
    `Its result comes in the next message. ${DATA_NOTICE}`,
  ].join("\n");
  const system = messages.filter(({ role }) => role === "system").map(({ content }) => content);
  const rest = messages.filter(({ role }) => role !== "system").map(textMessage);
  return [{ role: "system", content: [...system, manual].join("\n\n") }, ...rest];
}

function textMessage(message: ChatMessage): ChatMessage {
  if (message.role === "tool") return { role: "user", content: asData("result", message.content) };
  if (message.role !== "assistant") return message;
  const lines = [message.content, ...(message.toolCalls ?? []).map(actionLine)];
  return { role: "assistant", content: lines.filter(Boolean).join("\n") };
}

/** Splits a reply into its words and the call that it ends with, if any. */
export function parseAction(
  text: string,
  id: string,
  tools: ToolDescription[],
): Pick<ChatReply, "text" | "toolCalls"> {
  const action = ACTION.exec(text);
  if (!action) return { text, toolCalls: [] };
  const called = tools.find(({ name }) => name.toLowerCase() === action[1].toLowerCase());
  const input = inputIn(action[2].split(INVENTED)[0].trim(), called);
  return {
    text: text.slice(0, action.index).trim(),
    toolCalls: [{ id, name: called?.name ?? action[1], input }],
  };
}

/** Parses a tool's input as JSON or, for a one-field tool, as the `search[words]` that many models write. */
function inputIn(written: string, called: ToolDescription | undefined): string {
  if (written.includes("{"))
    return written.slice(written.indexOf("{"), written.lastIndexOf("}") + 1) || written;
  const fields = Object.keys(called?.parameters.properties ?? {});
  const value = written.split("\n")[0].replace(/^[[(]"?(.*?)"?[\])]\W*$/, "$1");
  return fields.length === 1 && value !== "" ? JSON.stringify({ [fields[0]]: value }) : written;
}
