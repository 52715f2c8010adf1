import { groupBy } from "../../../core/batches.ts";
import { nameOf } from "../vault/layout.ts";
import type { Tree } from "../vault/tree.ts";

/**
 * Finds the file that a link leads to, as Obsidian does: by its path, or by how its path ends, in any case.
 */
export function linkResolver(files: Pick<Tree, "has" | "under">): (target: string) => string | undefined {
  let byName: Map<string, string[]> | undefined;
  return (target) => {
    const exact = [`${target}.md`, target].find((path) => files.has(path));
    if (exact) return exact;
    byName ??= groupBy(files.under(""), (path) => nameOf(path).toLowerCase());
    const ending = `/${target.toLowerCase()}`;
    const found = (byName.get(nameOf(ending)) ?? []).filter((path) =>
      `/${path.toLowerCase().replace(/\.md$/, "")}`.endsWith(ending),
    );
    return found.find((path) => path.startsWith("wiki/")) ?? found.at(0);
  };
}
