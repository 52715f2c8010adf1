import { merge } from "node-diff3";
import { withoutFootnotes } from "../pages/footnotes.ts";
import type { Tree } from "./tree.ts";

/**
 * Three-way merges the change from `before` to `after` into `target`, at these paths. Resolves to the paths
 * that conflict. Footnotes are ignored, since they are regenerated.
 */
export async function carryOver(before: Tree, after: Tree, target: Tree, paths: string[]): Promise<string[]> {
  const conflicts: string[] = [];
  for (const path of paths) {
    if (target.idOf(path) === after.idOf(path)) continue;
    if (target.idOf(path) === before.idOf(path)) {
      target.write(path, await after.bytes(path));
      continue;
    }
    const trees = [target, before, after];
    const texts = await Promise.all(trees.map((tree) => tree.read(path)));
    const [theirs, original, ours] = texts.map((text) => withoutFootnotes(text).split("\n"));
    const { conflict, result } = merge(theirs, original, ours);
    if (conflict || !trees.every((tree) => tree.has(path))) conflicts.push(path);
    else target.write(path, result.join("\n"));
  }
  return conflicts;
}
