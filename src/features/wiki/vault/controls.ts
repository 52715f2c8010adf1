/** The pause and the cooldown, each of which stops a compile from starting a batch. */
import { mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { localTimestamp } from "../../../core/time.ts";
import { RunPaused } from "../../../runs/pause.ts";
import type { Vault } from "./vault.ts";

const COOLDOWN_MS = 5 * 60_000;

export interface Controls {
  paused: boolean;
  /** Set for a while after the reviewer has failed. */
  cooldownUntil: string | null;
}

export function controlsOf(vault: Vault): Controls {
  const setAt = (name: string): number | undefined =>
    statSync(vault.privatePath(name), { throwIfNoEntry: false })?.mtimeMs;
  const until = Math.floor(setAt("cooldown") ?? 0) + COOLDOWN_MS;
  return {
    paused: setAt("paused") !== undefined,
    cooldownUntil: until > Date.now() ? localTimestamp(until) : null,
  };
}

export function setControl(vault: Vault, name: "paused" | "cooldown"): void {
  mkdirSync(vault.privatePath(""), { recursive: true });
  writeFileSync(vault.privatePath(name), new Date().toISOString());
}

export function clearControls(vault: Vault): void {
  for (const name of ["paused", "cooldown"]) rmSync(vault.privatePath(name), { force: true });
}

export function honourControls(vault: Vault): void {
  const { paused, cooldownUntil } = controlsOf(vault);
  if (paused) throw new RunPaused("held", "The wiki is paused. `bethink wiki resume` lifts that.");
  if (cooldownUntil === null) return;
  const reason = `The reviewer failed, and is left alone until ${cooldownUntil}.`;
  throw new RunPaused("waiting", `${reason} \`bethink wiki resume\` ends the wait.`);
}
