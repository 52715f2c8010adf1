import { execSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { forget } from "../../app/forgetting/operations.ts";
import { newId } from "../../core/digest.ts";
import { BethinkError, messageOf } from "../../core/errors.ts";
import { writeAtomicallySync } from "../../formats/atomic-write.ts";
import type { Call } from "../../operations/operation.ts";
import { CLIENTS, hookCommand, type Launch } from "./clients.ts";

export type Client = keyof typeof CLIENTS;

export interface Change {
  path: string;
  removed: string[];
  added: string[];
}

/**
 * Adds bethink to a client's settings, or removes it if `launch` is undefined. Every file is read and edited
 * before any is written.
 */
export function register(client: Client, launch: Launch | undefined, dryRun = false): Change[] {
  const edits = CLIENTS[client]().map(({ path, apply }) => {
    try {
      const before = existsSync(path) ? readFileSync(path, "utf8") : "";
      return { path, before, after: apply(before, launch) };
    } catch (cause) {
      throw new BethinkError("invalid", `Cannot edit ${path}: ${messageOf(cause)}. Nothing was changed.`, {
        cause,
      });
    }
  });
  const changed = edits.filter(({ before, after }) => before !== after);
  if (!dryRun) for (const { path, after } of changed) replaceFile(path, after);
  return changed.map(({ path, before, after }) => ({
    path,
    removed: linesOnlyIn(before, after),
    added: linesOnlyIn(after, before),
  }));
}

/** Replaces a file atomically. Follows symlinks, since people link their settings from a repository. */
export function replaceFile(path: string, text: string): void {
  const target = existsSync(path) ? realpathSync(path) : path;
  mkdirSync(dirname(target), { recursive: true });
  writeAtomicallySync(target, text, statSync(target, { throwIfNoEntry: false })?.mode ?? 0o600);
}

/** Lists the lines about bethink that are in `text` but not in `other`, without the surrounding brackets. */
function linesOnlyIn(text: string, other: string): string[] {
  const linesOf = (each: string): string[] => each.split("\n").map((line) => line.trim().replace(/,$/, ""));
  const others = new Set(linesOf(other));
  return linesOf(text).filter((line) => /bethink|mcp|command|args|[/\\]/.test(line) && !others.has(line));
}

/** Runs the hook as the agent will, from another folder: one conversation says something, and a second is told of it. */
export async function prove(launch: Launch, call: Call): Promise<void> {
  const cwd = mkdtempSync(join(tmpdir(), "bethink-"));
  const [scope, marker] = [`proof/${newId()}`, newId()];
  const submit = (session: string, prompt: string): string =>
    execSync(hookCommand(launch, "UserPromptSubmit"), {
      cwd,
      env: { ...process.env, BETHINK_SCOPE: scope },
      input: JSON.stringify({ session_id: `${scope}/${session}`, cwd, prompt }),
      encoding: "utf8",
    });
  try {
    submit("first", `The installation check has the number ${marker}.`);
    if (submit("second", "What number has the installation check?").includes(marker)) return;
    throw new BethinkError(
      "unavailable",
      "The hooks are installed, but did not recall what they captured. `bethink doctor` says why.",
    );
  } finally {
    rmSync(cwd, { recursive: true, force: true });
    await call(forget, { scope, all: true });
  }
}
