import { basename, parse } from "node:path";
import { LIMITS } from "../../core/limits.ts";
import { decode } from "../encoding.ts";
import { readWhole } from "../files.ts";
import {
  listedUnder,
  type Properties,
  parseProperties,
  scalarUnder,
  splitFrontMatter,
} from "../front-matter.ts";
import { DATE_ORDERS, type DateOrder, findReadings, narrowOrders, THREE_NUMBERS } from "./date-order.ts";
import { isDate } from "./dates.ts";
import type { Entry } from "./entry.ts";
import type { ImportedFile } from "./files.ts";
import { mem0MarkdownEntries } from "./mem0-markdown.ts";
import { findTags } from "./note-tags.ts";
import { isEmptyTemplate, PLACEHOLDER } from "./note-templates.ts";

/** The fields that date a note, best first, without their separators. */
const DATE_FIELDS =
  "date created createdat datecreated creationdate createddate createdon published pubdate".split(" ");
/** In Obsidian, a date is often a link to the note of that day. */
const LINK = /^\[\[(.*)\]\]$/;
/** The name of a daily note begins with its date, or is its date in words. */
const DATE_IN_NAME =
  /^(?:\d{4}([-_.])\d\d\1\d\d|\d\d?([-_.])\d\d?\2(?:19|20)\d\d|(?:19|20)\d{6}(?:\d{4}|\d{6})?)(?!\d)|^(?=.*\d{4})(?=.*\p{L})\D*\d+\D+\d.*/u;

export function isNote(name: string): boolean {
  return /\.(md|markdown|txt)$/i.test(name);
}

/** A note is one memory, and importing it after an edit makes a new version. */
export async function* readNotes(file: ImportedFile): AsyncGenerator<Entry> {
  const { name: place, id, modified, bytes } = file;
  const text = decode(await readWhole(bytes(), place, LIMITS.recordMegabytes), place).replace(/\r\n?/g, "\n");
  if (text.includes("\0")) return yield { place, fault: "It is binary, not text." };
  const memories = mem0MarkdownEntries(text, file);
  if (memories) return yield* memories;

  const { yaml, body } = splitFrontMatter(text);
  const properties = parseProperties(yaml);
  const { name: stem, ext } = parse(place);
  const isMarkdown = ext.toLowerCase() !== ".txt";
  if (isMarkdown && isEmptyTemplate(place, properties, body))
    return yield { place, skip: "It is an empty template." };

  const aliases = listedUnder(properties, "aliases", "alias");
  const given = scalarUnder(properties, "title");
  const title = given && !PLACEHOLDER.test(given) ? given : stem;
  const message = {
    text,
    kind: "document",
    ref: id,
    at: findDate(properties, stem) ?? modified,
    tags: findTags(yaml, isMarkdown ? body : ""),
    metadata: { file: basename(place), title, ...(aliases.length > 0 && { aliases }) },
    revises: true,
  };
  yield { place, message };
}

/** A date such as 03/04/2026 is returned as it is, for the import to settle or refuse. */
function findDate(properties: Properties, stem: string): string | undefined {
  const fields = new Map([...properties].map(([name, values]) => [name.replace(/[\s_-]/g, ""), values]));
  const inFields = DATE_FIELDS.flatMap((name) => fields.get(name) ?? []).map((value) =>
    value.replace(LINK, "$1"),
  );
  return inFields.find((date) => THREE_NUMBERS.test(date) || isDate(date)) ?? findDateInName(stem);
}

function findDateInName(stem: string): string | undefined {
  const date = DATE_IN_NAME.exec(stem)?.[0].replaceAll("_", "-");
  return date && isDate(date) ? date : undefined;
}

/** The order that the names of a folder's daily notes show, for each note that is named like 03-04-2026. */
export function findOrdersOfNames(names: string[]): Map<string, DateOrder> {
  const dated = names
    .filter(isNote)
    .map((name) => ({ name, readings: findReadings(findDateInName(parse(name).name)) }))
    .filter(({ readings }) => readings.size > 0);
  const orders = dated.map(({ readings }) => readings).reduce(narrowOrders, DATE_ORDERS);
  const fitting = orders.length === 1 ? dated.filter(({ readings }) => readings.has(orders[0])) : [];
  return new Map(fitting.map(({ name }) => [name, orders[0]]));
}
