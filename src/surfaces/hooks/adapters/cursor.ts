/** Cursor's hooks, as its docs describe them. */
import { BethinkError } from "../../../core/errors.ts";
import { type Fields, textIn } from "../../../formats/imports/entry.ts";
import type { Adapter, Happening } from "../event.ts";
import { fieldsOf, finalReply } from "./shared.ts";

export const cursor: Adapter = {
  hooks: {
    sessionStart: () => ({ type: "start", source: "new" }),
    beforeSubmitPrompt: ({ prompt }) => ({ type: "prompt", text: textIn(prompt) }),
    postToolUse(payload) {
      const { exitCode, stdout, stderr, output = payload.tool_output } = fieldsOf(payload.tool_output);
      const shown = stdout === undefined ? textIn(output) : `${textIn(stdout)}\n${textIn(stderr)}`;
      return commandRun(payload, shown, typeof exitCode === "number" ? exitCode === 0 : undefined);
    },
    postToolUseFailure: (payload) =>
      payload.failure_type === "error" && !payload.is_interrupt
        ? commandRun(payload, textIn(payload.error_message), false)
        : undefined,
    afterFileEdit: ({ file_path: path }) => ({ type: "edit", paths: [textIn(path)] }),
    afterAgentResponse: ({ text }) => finalReply(text),
    subagentStop: ({ status, summary }) => (status === "completed" ? finalReply(summary) : undefined),
    preCompact: () => ({ type: "compact", restoreAtPrompt: true }),
    sessionEnd: () => ({ type: "end" }),
  },

  // A window with no folder open has no project to remember for.
  ignores: ({ workspace_roots: roots }) => Array.isArray(roots) && roots.length === 0,

  conversation({ conversation_id: thread, workspace_roots: roots }) {
    const root: unknown = Array.isArray(roots) && roots[0];
    if (typeof thread !== "string" || typeof root !== "string")
      throw new BethinkError("invalid", "The hook's input has no conversation_id and workspace_roots.");
    // On Windows a root is spelled as in a URL: /c:/Users.
    return { thread, folder: root.replace(/^\/(?=[a-z]:)/i, "") };
  },

  /** Cursor reads `additional_context` after a prompt too, though its docs list that only for other hooks. */
  reply: (hook, { context }) =>
    hook === "beforeSubmitPrompt"
      ? { continue: true, additional_context: context }
      : { additional_context: context },

  hidesNotices: true,

  instructions: [["AGENTS.md"], ["CLAUDE.md"], [".cursor/rules"], [".cursorrules"]],
};

function commandRun(payload: Fields, output: string, exitedZero: boolean | undefined): Happening | undefined {
  const { command, working_directory: folder } = fieldsOf(payload.tool_input);
  if (payload.tool_name !== "Shell" || typeof command !== "string") return undefined;
  return { type: "command", command, folder: textIn(folder || payload.cwd), output, exitedZero };
}
