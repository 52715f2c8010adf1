/** Tells a note that nobody has filled in from one that is merely short. */
import type { Properties } from "../front-matter.ts";

/** A placeholder of Obsidian's templates, or of its Templater plugin. */
export const PLACEHOLDER = /\{\{[^{}\n]*\}\}|<%[^%]*%>/;
const OBSIDIAN_PLACEHOLDER = /\{\{ ?(?:date|time|title)\b|<%[*_+-]?\s+tp\./i;
const IN_TEMPLATE_FOLDER = /(?:^|[/\\])[\W\d_]{0,8}templates?[/\\](?:[^/\\]+[/\\])?[^/\\]+$/i;

const HEADING = /^#{1,6}\s/;
const EMPTY_ITEM = /^(?:[-*+]|\d+[.)])(?: \[ ?\])?$/;
/** A label with no value, such as "**Attendees:**". */
const LABEL = /^[^:]{1,40}:[^\p{L}\p{N}]*$/u;
/** A template sets these fields for every note that is made from it, so their values say nothing. */
const PRESET_FIELD =
  /^(?:tags?|type|category|status|cssclass(?:es)?|publish|draft|date|created|modified|updated)$/;

/** Whether a note has blanks to fill, and nothing else but headings and labels. */
export function isEmptyTemplate(path: string, properties: Properties, body: string): boolean {
  const values = [...properties.values()].flat();
  const source = [...values, body].join("\n");
  const isInFolder = IN_TEMPLATE_FOLDER.test(path);
  const lines = body.split("\n").map((line) => line.trim());
  const hasEmptyItem = lines.some((line) => EMPTY_ITEM.test(line));
  // A template may also have prompts, which only its folder tells from content.
  if (isInFolder && (hasEmptyItem || OBSIDIAN_PLACEHOLDER.test(source))) return true;

  const hasEmptyField = [...properties.values()].some((value) => value.length === 0);
  const hasBlanks =
    isInFolder || hasEmptyItem || PLACEHOLDER.test(source) || (hasEmptyField && body.trim() === "");
  const isFilledIn =
    [...properties].some(([name, value]) => !PRESET_FIELD.test(name) && [value].flat().some(hasWords)) ||
    removePlaceholders(body)
      .split("\n")
      .some((line) => isContent(line.trim()));
  return hasBlanks && !isFilledIn;
}

function isContent(line: string): boolean {
  const isStructure = [HEADING, EMPTY_ITEM, LABEL].some((pattern) => pattern.test(line));
  return !isStructure && hasWords(line.replace(/(?<!\S)#\S+/g, ""));
}

function hasWords(text: string): boolean {
  return /[\p{L}\p{N}]/u.test(removePlaceholders(text));
}

function removePlaceholders(text: string): string {
  return text.split(PLACEHOLDER).join("");
}
