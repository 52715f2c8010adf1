/** A note's tags, as Obsidian reads them. */
import MarkdownIt from "markdown-it";
import { LIMITS } from "../../core/limits.ts";
import { listedUnder, parseProperties } from "../front-matter.ts";
import { PLACEHOLDER } from "./note-templates.ts";

const TAG = /(?<=^|\s)#((?:[\p{L}\p{M}\p{N}_/-]|\p{Extended_Pictographic})+)/gu;
/** Code, links to headings, and HTML such as `color: #fff` hold no tags. */
const NOT_PROSE = /``[^\n]{1,1000}?``|`[^`]*`|\[\[[^[\]]*\]\]|<\/?[a-z][^<>]*>/gi;
/** YAML would take the tags of `tags: #one #two` for a comment. */
const HASH_IN_VALUE = /(?<=\S {0,4})#(?=\S)/g;

const parser = new MarkdownIt({ html: true }).disable("inline");

/** The tags of the front matter and then of the body, as many as a memory can have. */
export function findTags(yaml: string, body: string): string[] {
  const properties = parseProperties(yaml.replace(HASH_IN_VALUE, ""));
  const listed = ["tags", "tag"].flatMap((name) => {
    const value = properties.get(name) ?? [];
    return typeof value === "string" && !value.includes(",")
      ? (value.match(/\S+/g) ?? [])
      : listedUnder(properties, name);
  });
  const tags = new Set([...listed.filter((tag) => !PLACEHOLDER.test(tag)), ...inlineTags(body)]);
  return [...tags].filter((tag) => tag.length <= LIMITS.name).slice(0, LIMITS.tags);
}

/** A number, as in "issue #12", is no tag. */
function inlineTags(body: string): string[] {
  return parser
    .parse(body, {})
    .filter(({ type }) => type === "inline")
    .flatMap(({ content }) => [...content.replace(NOT_PROSE, ".").matchAll(TAG)])
    .map(([, tag]) => tag)
    .filter((tag) => /[\p{L}\p{Extended_Pictographic}]/u.test(tag));
}
