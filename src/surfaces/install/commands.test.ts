import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { hookCommand, isOurHook } from "./commands.ts";

const FILE = String.raw`C:\Users\Ana's ‘own’ $HOME & co\bethink\clients\codex.json`;
const ECHO = "console.log(JSON.stringify([fs.readFileSync(0).toString(),...process.argv.slice(1)]))";
const hasPowerShell = !spawnSync("pwsh", ["-Version"]).error;

/** The second and third PowerShell lines are how Gemini CLI and Cursor wrap a command. */
const SHELLS = [
  ["linux", "sh", (command) => command],
  ["win32", "pwsh", (command) => command],
  ["win32", "pwsh", (command) => `${command}; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }`],
  ["win32", "pwsh", (command) => `'payload' | & { $input | ${command} }`],
];

test.for(SHELLS)(
  "a hook for %s gets its arguments and input through %s",
  ([platform, shell, wrap], { skip }) => {
    skip(shell === "pwsh" && !hasPowerShell);
    const launch = [process.execPath, "--eval", ECHO, "script", "--environment", FILE];
    const command = hookCommand(launch, "Stop", "codex", platform);
    const { stdout } = spawnSync(shell, ["-c", wrap(command)], { input: "payload\n", encoding: "utf8" });
    expect(JSON.parse(stdout)).toEqual([
      "payload\n",
      ...launch.slice(3),
      "hook",
      "Stop",
      "--client",
      "codex",
    ]);
    expect(isOurHook({ command })).toBe(true);
  },
);

test("another tool's hook of the same shape is not taken for bethink's", () => {
  expect(isOurHook({ command: "other --environment prod hook Stop --client codex" })).toBe(false);
});
