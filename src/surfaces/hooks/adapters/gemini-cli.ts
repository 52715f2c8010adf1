/** Gemini CLI's hooks, as its reference describes them. */
import { existsSync, readFileSync } from "node:fs";
import { type Fields, textIn } from "../../../formats/imports/entry.ts";
import { approvedPlan } from "../../../formats/said.ts";
import type { Adapter, Happening } from "../event.ts";
import { choices, conversation, fieldsOf, finalReply, recentRows, reply, sessionStart } from "./shared.ts";

/** The client appends the text of each file that a prompt names with `@`. */
const ATTACHED_FILES = /\n--- Content from referenced files ---[\s\S]*/;
/** The client puts this reply after the summary that replaces a compacted history. */
const AFTER_SUMMARY = '{"text":"Got it. Thanks for the additional context!"}';
/** A command that was cancelled, or moved to the background, has a result of another form. */
const SHELL_RESULT =
  /^(?:<untrusted_context.*\n)?Output: (?<output>[\s\S]*?)(?:\nExit Code: (?<code>-?\d+))?(?<signal>\nSignal: .*)?(?:\nBackground PIDs: .*)?(?:\nProcess Group PGID: \d+)?(?:\n<\/untrusted_context>)?$/;

export const geminiCli: Adapter = {
  hooks: {
    SessionStart: sessionStart,
    // PreCompress fires before every request, whether or not it compacts, so only the transcript tells of a compaction.
    BeforeAgent: ({ prompt, transcript_path: path }) => ({
      type: "prompt",
      text: textIn(prompt).replace(ATTACHED_FILES, ""),
      compactedAt:
        textIn(recentRows(path, AFTER_SUMMARY).findLast((row) => row.timestamp)?.timestamp) || undefined,
    }),
    AfterTool: afterTool,
    AfterAgent: ({ prompt_response: text }) => (text === "[no response text]" ? undefined : finalReply(text)),
    SessionEnd: () => ({ type: "end" }),
  },
  conversation,
  reply,
  instructions: [["GEMINI.md"]],
};

function afterTool({ tool_name: tool, tool_input, tool_response }: Fields): Happening | undefined {
  const [input, { llmContent, returnDisplay, error }] = [fieldsOf(tool_input), fieldsOf(tool_response)];
  if (error) return undefined;
  switch (tool) {
    case "run_shell_command":
      return commandRun(input, textIn(llmContent));
    case "replace":
    case "write_file":
      return { type: "edit", paths: [textIn(input.file_path)] };
    case "ask_user":
      return choices(input.questions, (_question, place) => fieldsOf(fieldsOf(llmContent).answers)[place]);
    case "exit_plan_mode":
      return planIn(/^Plan approved: (.+)/.exec(textIn(returnDisplay))?.[1]);
    default:
      return undefined;
  }
}

function commandRun({ command, dir_path: folder }: Fields, result: string): Happening | undefined {
  const { output, code, signal } = SHELL_RESULT.exec(result)?.groups ?? {};
  if (output === undefined || signal || typeof command !== "string") return undefined;
  const shown = output === "(empty)" ? "" : output;
  return { type: "command", command, folder: textIn(folder), output: shown, exitedZero: code === undefined };
}

function planIn(file: string | undefined): Happening | undefined {
  if (file === undefined || !existsSync(file)) return undefined;
  return { type: "said", said: [approvedPlan(readFileSync(file, "utf8"))] };
}
