import { asData } from "../../../core/prompt.ts";
import { cite } from "../pages/inline.ts";
import type { Cited, Source } from "../vault/state.ts";

/** Formats passages for a prompt, grouped by source and marked as data, each after its citation. */
export function showPassages(
  passages: Cited[],
  attributesOf: (source: Source) => Record<string, string> = () => ({}),
): string {
  const sources = new Map(passages.map(({ source }) => [source.key, source]));
  const shown = [...sources.values()].map((source) => {
    const own = passages.filter((passage) => passage.source.key === source.key);
    const text = own.map(({ citation, text }) => `${cite([citation])} ${text}`).join("\n\n");
    return asData("source", text, { title: source.title, ...attributesOf(source) });
  });
  return shown.join("\n\n");
}
