import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { newUser } from "./cli.ts";
import { scratchFolder } from "./store.ts";

/** A coding agent in a new repository, which runs each hook as a process. */
export function agent(variables = {}) {
  const data = scratchFolder();
  const user = newUser({ XDG_DATA_HOME: data, ...variables });
  user.enterRepository();
  async function hook(event, fields = {}) {
    const payload = {
      session_id: "one",
      cwd: user.cwd,
      hook_event_name: event,
      transcript_path: "",
      ...fields,
    };
    const { code, stdout, stderr } = await user.feed(JSON.stringify(payload), "hook", event);
    expect([code, stderr]).toEqual([0, ""]);
    const { hookSpecificOutput, systemMessage } = JSON.parse(stdout || "{}");
    return { context: hookSpecificOutput?.additionalContext, notice: systemMessage };
  }
  const prompt = async (text, fields) =>
    (await hook("UserPromptSubmit", { prompt: text, ...fields })).context;
  /** A shell command. It fails if `error` is given, and otherwise exits with 0 and prints `stdout`. */
  function shell(command, { error, stdout = "", ...fields } = {}) {
    const call = { tool_name: "Bash", tool_input: { command }, ...fields };
    return error === undefined
      ? hook("PostToolUse", { tool_response: { stdout, stderr: "" }, ...call })
      : hook("PostToolUseFailure", { ...call, error });
  }
  const edit = (file) =>
    hook("PostToolUse", { tool_name: "Edit", tool_input: { file_path: join(user.cwd, file) } });
  const stored = async () => (await user.json("list")).map(({ text }) => text).reverse();
  const sideFiles = () =>
    readdirSync(data, { recursive: true })
      .filter((name) => /\.(jsonl?|txt)$/.test(name))
      .map((name) => readFileSync(join(data, name), "utf8"))
      .join();
  return { ...user, data, hook, prompt, shell, edit, stored, sideFiles };
}
