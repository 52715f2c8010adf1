/** Claude Code's hooks, as its SDK types them. */
import { type Fields, isFields, textIn } from "../../../formats/imports/entry.ts";
import { decisionsIn, editedFile } from "../../../formats/transcript.ts";
import type { Adapter, Happening } from "../event.ts";
import { conversation, finalReply, reply, sessionStart } from "./shared.ts";

export const claudeCode: Adapter = {
  hooks: {
    SessionStart: sessionStart,
    UserPromptSubmit({ prompt, source = "user", agent_id: subagent }) {
      const isTyped = (source === "user" || source === "sdk") && !subagent;
      return isTyped ? { type: "prompt", text: textIn(prompt) } : undefined;
    },
    PostToolUse: afterTool,
    PostToolUseFailure: ({ tool_input: input, error, is_interrupt: interrupted }) =>
      isFields(input) && typeof input.command === "string" && !interrupted
        ? { type: "command", command: input.command, output: textIn(error), exitedZero: false }
        : undefined,
    Stop: (payload) => (payload.agent_id ? undefined : finalReply(payload.last_assistant_message)),
    SubagentStart: () => ({ type: "subagent" }),
    // The client's own helpers, such as the one that suggests prompts, have no type.
    SubagentStop: (payload) => (payload.agent_type ? finalReply(payload.last_assistant_message) : undefined),
    PreCompact: ({ transcript_path: path }) => ({ type: "compact", transcript: textIn(path) || undefined }),
    SessionEnd: () => ({ type: "end" }),
  },

  // Cursor also runs the hooks in Claude Code's settings. Its own hooks capture its conversations.
  ignores: (payload) => "cursor_version" in payload,

  conversation,
  reply,
  instructions: [["CLAUDE.md"], [".claude/CLAUDE.md"], [".claude/rules"]],

  readTranscript: async (path) => (await import("./claude-transcript.ts")).readTranscript(path),
};

function afterTool({
  tool_name: tool,
  tool_input: input,
  tool_response: result = {},
}: Fields): Happening | undefined {
  if (tool === "AskUserQuestion" || tool === "ExitPlanMode")
    return { type: "said", said: decisionsIn(result) };
  const file = editedFile(tool, input);
  if (file) return { type: "edit", paths: [file] };
  if (tool !== "Bash" || !isFields(input) || typeof input.command !== "string") return undefined;
  const { command } = input;
  if (!isFields(result)) return { type: "command", command, output: textIn(result) };
  if (result.interrupted || result.backgroundTaskId || input.run_in_background) return undefined;
  const output = `${textIn(result.stdout)}\n${textIn(result.stderr)}`;
  // The client takes some other exit codes for no error, and then says how it read them.
  return { type: "command", command, output, exitedZero: result.returnCodeInterpretation ? undefined : true };
}
