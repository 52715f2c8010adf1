/** A document can have names that its text lacks, as a note has whose title is the name of its file. */
import type { Content } from "./memory.ts";
import { excerpt } from "./text/phrases.ts";

/** A title is repeated with each passage, so only this many of its characters are used. */
const LONGEST_TITLE = 120;

export type Titled = Partial<Pick<Content, "kind" | "metadata">>;

export function titleOf({ kind, metadata }: Titled): string | undefined {
  const title = metadata?.title;
  return kind === "document" && typeof title === "string" ? excerpt(title, LONGEST_TITLE) : undefined;
}

/** Puts a document's title on a line above a passage of it, which may not say what it is about. */
export function withTitle(memory: Titled, passage: string): string {
  const title = titleOf(memory);
  return title ? `${title}\n${passage}` : passage;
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
