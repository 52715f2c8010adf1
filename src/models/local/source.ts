import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { SETTINGS_FILES, WEIGHTS_FILES } from "./layout.ts";
import { isHubName, revisionOf } from "./names.ts";

/** Where a model's files are, or will be once downloaded, and how to run them. */
export interface ModelSource {
  /** The hub name or folder that the user gave. */
  name: string;
  onHub: boolean;
  folder: string;
  cacheDirectory: string;
  forceWasm: boolean;
  shortLived?: boolean;
}

export function sourceOf(
  name: string,
  cache = join(envPaths("bethink", { suffix: "" }).cache, "models"),
): ModelSource {
  const cacheDirectory = resolve(cache);
  // "models/mine" could be either; a folder that holds a model wins.
  const onHub = isHubName(name) && !existsSync(join(name, SETTINGS_FILES.config));
  const folder = onHub ? join(cacheDirectory, name, revisionOf(name)) : resolve(name);
  return { name, onHub, folder, cacheDirectory, forceWasm: process.env.BETHINK_RUNTIME === "wasm" };
}

export function hasWeights({ folder }: ModelSource): boolean {
  return WEIGHTS_FILES.some((file) => existsSync(join(folder, file)));
}
