/** Stand-ins for coding clients, which replay what the real ones printed when run against a scripted model. */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "./store.ts";

const COMMANDS = { "claude-code": "claude", codex: "codex", "gemini-cli": "gemini" };

export const CLIENTS = Object.keys(COMMANDS);

export function recordings(client) {
  return JSON.parse(readFileSync(new URL(`../fixtures/headless/${client}.json`, import.meta.url), "utf8"));
}

/** The client's recorded reply, with other words in it. */
export function saying(client, text) {
  const { reply } = recordings(client);
  return {
    ...reply,
    stdout: reply.stdout.map((line) => line.replace('"Porto [1]"', () => JSON.stringify(text))),
  };
}

/**
 * Writes a program that prints each of `outputs` in turn, and then repeats the last. An output may also have `script`
 * to run first. With `variables`, the stand-in is the only program on the PATH.
 */
export function standIn(client, ...outputs) {
  const folder = scratchFolder();
  const [bin, home, temporary, log] = ["bin", "home", "tmp", "calls.jsonl"].map((name) => join(folder, name));
  for (const path of [bin, home, temporary]) mkdirSync(path);
  const program = `#!${process.execPath}
const fs = require("node:fs");
const [log, outputs, args] = [${JSON.stringify(log)}, ${JSON.stringify(outputs)}, process.argv.slice(2)];
if (args[0] === "--version") return console.log("1.2.3");
if (args[0] === "debug") return console.log('{"models":[{"slug":"any","tool_mode":"code_mode_only"}]}');
const turn = fs.existsSync(log) ? fs.readFileSync(log, "utf8").split("\\n").length - 1 : 0;
const { status, stdout = [], stderr = "", script = "" } = outputs[turn] ?? outputs.at(-1);
const [input, system] = [0, "../system.md"].map((file) => fs.readFileSync(file, "utf8"));
const seen = eval(script);
const call = { args, input, system, files: fs.readdirSync("."), hooks: process.env.BETHINK_HOOKS, pid: process.pid };
fs.appendFileSync(log, JSON.stringify({ ...call, seen: typeof seen === "string" ? seen : undefined }) + "\\n");
process.stdout.write(stdout.join("\\n"));
process.stderr.write(stderr);
process.exitCode = status;
`;
  writeFileSync(join(bin, COMMANDS[client]), program, { mode: 0o755 });
  return {
    home,
    temporary,
    variables: { PATH: bin, HOME: home, TMPDIR: temporary, CODEX_HOME: "", GEMINI_CLI_HOME: "" },
    calls: () =>
      existsSync(log)
        ? readFileSync(log, "utf8")
            .trim()
            .split("\n")
            .map((line) => JSON.parse(line))
        : [],
  };
}
