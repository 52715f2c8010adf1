import { join } from "node:path";
import { isStopWord } from "../../src/core/text/english.ts";
import type { Wiki } from "../../src/features/wiki/facade.ts";
import { readXquad } from "../../src/formats/datasets/xquad.ts";

const ARTICLES_AT_ONCE = 20;

/** Compiles copies of the articles until there are so many pages. The first round is left for timing. */
export async function growVault(wiki: Wiki, articles: string[], pages: number): Promise<void> {
  await wiki.init();
  for (let next = articles.length; (await wiki.status()).pages < pages; await wiki.compile())
    await wiki.add({ texts: Array.from({ length: ARTICLES_AT_ONCE }, () => sourceOf(articles, next++)) });
}

export function sourceOf(articles: string[], number: number): { text: string; name: string } {
  return { text: copyOf(articles, number), name: `Article ${number}` };
}

export async function articlesOf(data: string): Promise<string[]> {
  const { corpora } = await readXquad(join(data, "xquad", "xquad.en.json"));
  const articles = new Map<string, string>();
  for (const { ref, text } of corpora[0].messages) {
    const title = String(ref)
      .replace(/\/\d+$/, "")
      .replaceAll("_", " ");
    articles.set(title, `${articles.get(title) ?? `# ${title}`}\n\n${text}`);
  }
  return [...articles.values()];
}

/** Each round of the articles has names of its own, and so pages of its own. */
function copyOf(articles: string[], number: number): string {
  const suffix = String(Math.floor(number / articles.length)).replace(
    /\d/g,
    (digit) => "aeiouyklmt"[Number(digit)],
  );
  return articles[number % articles.length].replace(/\p{Lu}\p{Ll}+/gu, (word) =>
    isStopWord(word.toLowerCase()) ? word : word + suffix,
  );
}
