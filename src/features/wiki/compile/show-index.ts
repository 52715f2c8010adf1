import { posix } from "node:path";
import { groupBy } from "../../../core/batches.ts";
import { asData } from "../../../core/prompt.ts";
import { keywordsOf, termsOf } from "../../../core/text/analyse.ts";
import { loadNames } from "../pages/aliases.ts";
import type { VaultState } from "../vault/state.ts";

const LONGEST_INDEX = 6_000;
/** No page's name has this character. */
const SEPARATOR = " | ";

/**
 * Formats the pages' names and aliases for a prompt, by folder. If they do not all fit, those whose words
 * are in `text` come first.
 */
export async function showIndex(vaultState: VaultState, text: string): Promise<string> {
  const terms = new Set(termsOf(text));
  const shareInText = (name: string): number => {
    const keywords = keywordsOf(name);
    return keywords.filter(({ term }) => terms.has(term)).length / (keywords.length || 1);
  };
  const entries = [...(await loadNames(vaultState))].map(([page, [name, ...aliases]]) => ({
    page,
    shown: aliases.length > 0 ? `${name} = ${aliases.join(" = ")}` : name,
    share: Math.max(...[name, ...aliases].map(shareInText)),
  }));
  if (entries.length === 0) return "The wiki has no pages yet.";
  let length = 0;
  const listed = entries
    .sort((a, b) => b.share - a.share || a.page.localeCompare(b.page, "en"))
    .filter(({ shown }) => {
      length += shown.length + SEPARATOR.length;
      return length <= LONGEST_INDEX;
    });
  const lines = [...groupBy(listed, ({ page }) => posix.dirname(page))].map(
    ([folder, own]) => `${folder}/: ${own.map(({ shown }) => shown).join(SEPARATOR)}`,
  );
  return asData("index", lines.sort().join("\n"), {
    pages: `${listed.length} of ${entries.length}`,
    form: "name = alias",
  });
}
