/** A document can have names that its text lacks, as a note has whose title is the name of its file. */
import { type Content, WIKI_SOURCE_KIND } from "./memory.ts";
import { excerpt } from "./text/phrases.ts";

/** A title is repeated with each passage, so only this many of its characters are used. */
const LONGEST_TITLE = 120;

export const SOURCE_TEXT = "unreviewed source text";

export type Titled = Partial<Pick<Content, "kind" | "metadata">>;

export function titleOf({ kind, metadata }: Titled): string | undefined {
  const title = metadata?.title;
  const hasTitle = kind === "document" || kind === WIKI_SOURCE_KIND;
  return hasTitle && typeof title === "string" ? excerpt(title, LONGEST_TITLE) : undefined;
}

/** Puts a document's title on a line above a passage of it, which may not say what it is about. */
export function withTitle(memory: Titled, passage: string): string {
  const title = titleOf(memory);
  return title ? `${title}\n${passage}` : passage;
}

/** A passage as a reader is shown it: with its title, and with a warning if it is the text of a wiki's source. */
export function withLabels(memory: Titled, passage: string): string {
  const titled = withTitle(memory, passage);
  return memory.kind === WIKI_SOURCE_KIND ? `(${SOURCE_TEXT}) ${titled}` : titled;
}

/** A document's aliases, its tags, and the name of its file if that is not its title. */
export function otherNames({ kind, metadata = {}, tags }: Titled & Pick<Content, "tags">): string[] {
  if (kind !== "document") return [];
  const { title, aliases, file } = metadata;
  const stem = typeof file === "string" ? file.replace(/\.\w+$/, "") : undefined;
  return [stem, aliases, tags]
    .flat()
    .filter((name): name is string => typeof name === "string" && name !== title);
}
