/** opencode has no command hooks. These are the events that `opencode-plugin.ts` sends in their place. */
import { type Fields, textIn } from "../../../formats/imports/entry.ts";
import type { Adapter, Happening } from "../event.ts";
import { choices, conversation, fieldsOf, finalReply, patchedFiles, sessionStart } from "./shared.ts";

export const opencode: Adapter = {
  hooks: {
    start: sessionStart,
    prompt: ({ prompt }) => ({ type: "prompt", text: textIn(prompt) }),
    tool: afterTool,
    reply: ({ text }) => finalReply(text),
    subagent: () => ({ type: "subagent" }),
    compact: () => ({ type: "compact", restoreAtPrompt: true }),
    end: () => ({ type: "end" }),
  },
  conversation,
  reply: (_hook, output) => output,
  instructions: [["AGENTS.md", "CLAUDE.md", "CONTEXT.md"]],
};

function afterTool({ tool, args, output, metadata }: Fields): Happening | undefined {
  const { command, workdir, filePath, patchText, questions } = fieldsOf(args);
  const { exit, answers } = fieldsOf(metadata);
  if (tool === "edit" || tool === "write") return { type: "edit", paths: [textIn(filePath)] };
  if (tool === "apply_patch") return patchedFiles(patchText);
  if (tool === "question" && Array.isArray(answers))
    return choices(questions, (_question, place) => answers[place]);
  // A command that was stopped has no exit code.
  if (tool !== "bash" || typeof command !== "string" || typeof exit !== "number") return undefined;
  const shown = output === "(no output)" ? "" : textIn(output);
  return { type: "command", command, folder: textIn(workdir), output: shown, exitedZero: exit === 0 };
}
