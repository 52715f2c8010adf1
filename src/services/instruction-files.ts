/** The files in a repository, such as AGENTS.md, in which people instruct coding agents. */
import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { LIMITS } from "../core/limits.ts";

/** A line that has the client load another file, as `@AGENTS.md` does. */
const INCLUDE = /(?<=^|\s)@[\w./-]+\.md\b/g;

export interface InstructionFile {
  /** Relative to the project's root. */
  file: string;
  text: string;
}

/**
 * Reads the instruction files that a client loads when it works in `folder`: those of each folder from there up to
 * `root`, and the files that they include. Of each list in `names`, the first that exists is loaded. Nothing outside
 * the project is read.
 */
export function readInstructions(root: string, folder: string, names: string[][]): InstructionFile[] {
  const paths = new Set(
    foldersUpTo(root, resolve(folder)).flatMap((each) =>
      names.flatMap(
        (choices) => choices.map((name) => filesAt(join(each, name))).find((found) => found.length > 0) ?? [],
      ),
    ),
  );
  const loaded: InstructionFile[] = [];
  for (const path of paths) {
    if (loaded.length === LIMITS.instructionFiles) break;
    const file = relative(realpathSync(root), realpathSync(path)).replaceAll("\\", "/");
    if (file.startsWith("../") || isAbsolute(file)) continue;
    const text = readFileSync(path, "utf8");
    loaded.push({ file, text });
    for (const [include] of text.matchAll(INCLUDE))
      for (const each of filesAt(resolve(dirname(path), include.slice(1)))) paths.add(each);
  }
  return loaded;
}

function foldersUpTo(root: string, folder: string): string[] {
  return folder === root || dirname(folder) === folder
    ? [folder]
    : [...foldersUpTo(root, dirname(folder)), folder];
}

/** The file at a path, or the Markdown files under it. */
function filesAt(path: string): string[] {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found?.isDirectory()) return found?.isFile() && found.size <= LIMITS.instructionBytes ? [path] : [];
  const names = readdirSync(path, { recursive: true, encoding: "utf8" });
  return names.filter((name) => /\.mdc?$/.test(name)).flatMap((name) => filesAt(join(path, name)));
}
