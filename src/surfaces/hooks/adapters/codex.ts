/** Codex's hooks, as the schemas in its `codex-rs/hooks` describe them. */
import { fileURLToPath } from "node:url";
import { type Fields, textIn } from "../../../formats/imports/entry.ts";
import type { Adapter, CommandRun, Happening } from "../event.ts";
import {
  choices,
  conversation,
  fieldsOf,
  finalReply,
  patchedFiles,
  recentRows,
  reply,
  sessionStart,
} from "./shared.ts";

export const codex: Adapter = {
  hooks: {
    SessionStart: sessionStart,
    UserPromptSubmit: ({ prompt, agent_id: subagent }) =>
      subagent ? undefined : { type: "prompt", text: textIn(prompt) },
    PostToolUse: afterTool,
    Stop: ({ last_assistant_message: text }) => finalReply(text),
    SubagentStart: () => ({ type: "subagent" }),
    SubagentStop: ({ last_assistant_message: text }) => finalReply(text),
    PreCompact: ({ agent_id: subagent }) => (subagent ? undefined : { type: "compact" }),
    SessionEnd: () => ({ type: "end" }),
  },
  conversation,
  reply,
  instructions: [["AGENTS.override.md", "AGENTS.md"]],
};

function afterTool(payload: Fields): Happening | undefined {
  const { tool_name: tool, tool_input: input, tool_response: result } = payload;
  const { command, questions } = fieldsOf(input);
  if (tool === "apply_patch") return patchedFiles(command);
  if (textIn(tool).endsWith("request_user_input")) {
    const answers = fieldsOf(fieldsOf(result).answers);
    return choices(questions, ({ id }) => fieldsOf(answers[textIn(id)]).answers);
  }
  if (tool !== "Bash" || typeof command !== "string") return undefined;
  return { type: "command", command, output: textIn(result), ...execution(payload) };
}

/** The payload is the same whether a command failed or passed, but by now the transcript usually says which. */
function execution({ transcript_path: path, tool_use_id: id }: Fields): Partial<CommandRun> {
  const items = recentRows(path, `"id":"${id}"`).map(({ payload }) => fieldsOf(fieldsOf(payload).item));
  const { exit_code: code, cwd } = items.findLast((item) => item.id === id) ?? {};
  return {
    exitedZero: typeof code === "number" ? code === 0 : undefined,
    folder: textIn(cwd).startsWith("file:///") ? fileURLToPath(textIn(cwd)) : undefined,
  };
}
