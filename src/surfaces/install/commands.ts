/** The commands that clients are given to run. */
import { shellWord } from "../../core/text/phrases.ts";
import { isFields } from "../../formats/imports/entry.ts";

/** The program and the first arguments that start this very installation. */
export type Launch = [node: string, script: string, ...flags: string[]];

/**
 * Recognises a hook wherever the package is installed. The first release marked its own with a comment, which breaks
 * a client that puts more on the same line.
 */
const OUR_HOOK = / --environment .*bethink.* hook \w+ --client [\w-]+$|# bethink$/;

/** On Windows, every client runs its hooks in PowerShell, or can be told to. */
export function hookCommand(
  launch: Launch,
  hook: string,
  client: string,
  platform = process.platform,
): string {
  const words = [...launch, "hook", hook, "--client", client];
  return platform === "win32" ? `& ${words.map(powerShellWord).join(" ")}` : words.map(shellWord).join(" ");
}

/** The program and arguments with which a client runs a hook's command. */
export function inShell(command: string): string[] {
  return process.platform === "win32"
    ? ["powershell.exe", "-NoProfile", "-NonInteractive", "-Command", command]
    : ["/bin/sh", "-c", command];
}

export function isOurHook(hook: unknown): boolean {
  return isFields(hook) && OUR_HOOK.test(String(hook.command));
}

/** PowerShell takes typographic quotes for plain ones. */
function powerShellWord(word: string): string {
  return /^(--)?[a-z][a-z-]*$/i.test(word) ? word : `'${word.replace(/['‘’‚‛]/g, "$&$&")}'`;
}
