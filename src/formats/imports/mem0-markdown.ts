/** The Markdown export of Mem0's editor plugin, in which each memory is a block of fields and then its text. */
import { listedUnder, type Properties, parseProperties, scalarUnder } from "../front-matter.ts";
import type { Entry } from "./entry.ts";
import type { ImportedFile } from "./files.ts";
import { mem0Entries } from "./memory-tools.ts";

/** Only fields and their lists lie between the rules, so a rule in a memory's text opens no block. */
const FIELDS = /^---[ \t]*\n((?:\w+:.*\n(?:[ -] .*\n){0,200}){2,50})---[ \t]*$/gm;
const OWN_FIELDS = ["id", "created_at", "updated_at", "user_id", "agent_id", "run_id", "expiration_date"];
const HEADINGS_ALONE = /^\s*(?:#.*\n\s*)?$/;

/** Returns undefined if the text is an ordinary note. */
export function mem0MarkdownEntries(text: string, file: ImportedFile): Entry[] | undefined {
  const blocks = [...text.matchAll(FIELDS)].filter(
    ([, yaml]) => /^id:/m.test(yaml) && /^created_at:/m.test(yaml),
  );
  if (blocks.length === 0 || !HEADINGS_ALONE.test(text.slice(0, blocks[0].index))) return undefined;
  const isMem0 = /^categories:/m.test(blocks[0][1]) && !/^(?:title|tags|aliases):/m.test(blocks[0][1]);
  if (blocks.length === 1 && !isMem0) return undefined;

  return blocks.flatMap(({ 0: head, 1: yaml, index }, number) => {
    const fields = toRecord(parseProperties(yaml));
    const memory = text.slice(index + head.length, blocks[number + 1]?.index).trim();
    // Mem0's ids are unique everywhere, but another tool's may be unique only in their file.
    const id = isMem0 || !fields.id ? fields.id : `${file.id}#${fields.id}`;
    return mem0Entries({ ...fields, id, memory }, `${file.name} memory ${number + 1}`);
  });
}

/** Gives the fields the shape that they have in Mem0's JSON. */
function toRecord(properties: Properties): Record<string, unknown> {
  const others = [...properties].filter(
    ([name, value]) => value.length > 0 && name !== "categories" && !OWN_FIELDS.includes(name),
  );
  return {
    ...Object.fromEntries(OWN_FIELDS.map((name) => [name, scalarUnder(properties, name)])),
    categories: listedUnder(properties, "categories"),
    metadata: Object.fromEntries(others),
  };
}
