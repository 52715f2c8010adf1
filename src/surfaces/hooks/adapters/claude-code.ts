/** Claude Code's hooks, as its SDK types them. */
import { BethinkError } from "../../../core/errors.ts";
import { type Fields, isFields, textIn } from "../../../formats/imports/entry.ts";
import { decisionsIn, editedFile } from "../../../formats/transcript.ts";
import type { Adapter, Happening } from "../event.ts";

export const claudeCode: Adapter = {
  hooks: {
    SessionStart: ({ source }) => ({
      type: "start",
      source:
        source === "compact" ? "compacted" : source === "resume" || source === "fork" ? "resumed" : "new",
    }),
    UserPromptSubmit({ prompt, source = "user", agent_id: subagent }) {
      const isTyped = (source === "user" || source === "sdk") && !subagent;
      return isTyped ? { type: "prompt", text: textIn(prompt) } : undefined;
    },
    PostToolUse: afterTool,
    PostToolUseFailure: ({ tool_input: input, error, is_interrupt: interrupted }) =>
      isFields(input) && typeof input.command === "string" && !interrupted
        ? { type: "command", command: input.command, output: textIn(error), exitedZero: false }
        : undefined,
    Stop: (payload) => (payload.agent_id ? undefined : finalReply(payload)),
    SubagentStart: () => ({ type: "subagent" }),
    // The client's own helpers, such as the one that suggests prompts, have no type.
    SubagentStop: (payload) => (payload.agent_type ? finalReply(payload) : undefined),
    PreCompact: ({ transcript_path: path }) => ({ type: "compact", transcript: textIn(path) || undefined }),
    SessionEnd: () => ({ type: "end" }),
  },

  conversation({ session_id: thread, cwd: folder }) {
    if (typeof thread === "string" && typeof folder === "string") return { thread, folder };
    throw new BethinkError("invalid", "The hook's input has no session_id and cwd.");
  },

  reply(hookEventName, { context, notice }) {
    const hookSpecificOutput = context ? { hookEventName, additionalContext: context } : undefined;
    return context || notice ? { hookSpecificOutput, systemMessage: notice } : undefined;
  },

  instructions: [["CLAUDE.md"], [".claude/CLAUDE.md"], [".claude/rules"]],

  readTranscript: async (path) => (await import("./claude-transcript.ts")).readTranscript(path),
};

function finalReply({ last_assistant_message: text }: Fields): Happening {
  return { type: "said", said: [{ speaker: "assistant", text: textIn(text) }] };
}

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
  // Codex has the same hooks, but gives only the output, also for a command that failed.
  if (!isFields(result)) return { type: "command", command, output: textIn(result) };
  if (result.interrupted || result.backgroundTaskId || input.run_in_background) return undefined;
  const output = `${textIn(result.stdout)}\n${textIn(result.stderr)}`;
  // The client takes some other exit codes for no error, and then says how it read them.
  return { type: "command", command, output, exitedZero: result.returnCodeInterpretation ? undefined : true };
}
