import { type Field, isTrue, type Match, matchColumn, zoneInName } from "./columns.ts";
import { looksLikeDate, spellOut } from "./dates.ts";
import { type Columns, type Entry, type Fields, isFields, type RawMessage, textIn } from "./entry.ts";

const CLOCK = /^(?:\p{L}{2,4} ?)?\d\d?:\d\d/u;
/** A time that ends with no zone or offset. */
const LOCAL_TIME = /(?<![+-]\d?\d):\d\d(\.\d+)?( ?[ap]m)?$/i;
const DATE_PARTS = [
  /^(year|jahr|año|année|ano|年)$/i,
  /^(month|monat|mes|mois|mês|月)$/i,
  /^(day|tag|día|jour|dia|日)$/i,
];
const ZONE = /^(time[ _-]?zone|tz|utc[ _-]?offset|zeitzone|时区|タイムゾーン)$/i;

/** A record's fields under the names that a message has. `rest` is what was not recognised. */
interface Sorted {
  given: Partial<Record<Field, unknown>>;
  columns: Partial<Record<Field, string>>;
  rest: Fields;
}

/** Reads a record of no known product. Unrecognised fields are kept as metadata. */
export function plainEntries(row: Fields, place: string): Entry[] {
  const { given, columns, rest } = sortFields(row);
  const { text, scope, speaker, thread, tags, pinned, metadata, ...others } = given;
  if (!("text" in given)) {
    const fields = Object.keys(row).slice(0, 8).join(", ");
    return [
      { place, fault: `It has no field for its text, such as "text" or "content". It has: ${fields}.` },
    ];
  }
  const message: RawMessage = {
    ...others,
    text: textOf(text),
    speaker: nameOf(speaker),
    thread: nameOf(thread),
    tags: typeof tags === "string" ? tags.split(/[,;]/).flatMap((tag) => tag.trim() || []) : tags,
    pinned: typeof pinned === "string" ? isTrue(pinned) : pinned,
    metadata: { ...rest, ...(metadata === undefined || isFields(metadata) ? metadata : { metadata }) },
  };
  const used: Columns = { text: columns.text, speaker: columns.speaker, at: columns.at };
  return [
    { place, message, owner: scope === undefined ? undefined : { scope: String(scope) }, columns: used },
  ];
}

/** Gives each of a message's fields the best-named column that has a value for it. */
export function sortFields(row: Fields): Sorted {
  const given: Sorted["given"] = {};
  const columns: Sorted["columns"] = {};
  const ranked = Object.entries(row)
    .map(([name, value]) => ({ name, value, match: matchColumn(name) }))
    .sort((a, b) => (a.match?.rank ?? 1000) - (b.match?.rank ?? 1000));
  const unused = ranked.filter(({ name, value, match }) => {
    if (!match || match.field in given || !holds(match, value)) return value !== null && value !== "";
    [given[match.field], columns[match.field]] = [value, name];
    return false;
  });
  const rest = Object.fromEntries(unused.map(({ name, value }) => [name, value]));
  return withWholeTime({ given, columns, rest });
}

/** A time may be spread over columns for its year, month, day, clock and zone. */
function withWholeTime({ given, columns, rest }: Sorted): Sorted {
  const names = Object.keys(rest);
  const parts = DATE_PARTS.flatMap((part) => names.find((name) => part.test(name)) ?? []);
  const used = columns.at ? [columns.at] : parts.length === DATE_PARTS.length ? parts : [];
  if (used.length === 0) return { given, columns, rest };
  let at = given.at ?? used.map((name) => rest[name]).join("-");

  const clock = names.find((name) => matchColumn(name)?.field === "at" && CLOCK.test(String(rest[name])));
  if (clock && !String(spellOut(at)).includes(":")) {
    at = extend(at, rest[clock]);
    used.push(clock);
  }
  const name = used.join(" and ");
  const zoneColumn = /utc|gmt/i.test(name) ? undefined : names.find((each) => ZONE.test(each));
  const zone = zoneInName(name) ?? (zoneColumn && rest[zoneColumn]);
  if (zone && LOCAL_TIME.test(String(spellOut(at)))) at = extend(at, zone);
  const kept = Object.entries(rest).filter(([each]) => !used.includes(each));
  return { given: { ...given, at }, columns: { ...columns, at: name }, rest: Object.fromEntries(kept) };
}

/** Adds a clock or a zone to a date. One that is only a number must be spelt out first. */
function extend(date: unknown, more: unknown): string {
  return `${/^[\d.,]+$/.test(String(date)) ? spellOut(date) : date} ${more}`;
}

/** Whether a value can be the field that its column's name suggests. Otherwise it is metadata. */
function holds({ field, isUsual }: Match, value: unknown): boolean {
  if (field === "text") return true;
  if (value === null || value === "") return false;
  if (field === "at") return isUsual ? !CLOCK.test(String(value)) : looksLikeDate(value);
  // Only a list of memories is `sources`. A table's column of that name says where its news came from.
  if (field === "sources")
    return (
      Array.isArray(value) && value.every((each) => isFields(each) && /^[\da-f]{16}$/.test(`${each.id}`))
    );
  return field === "speaker" || field === "thread" ? nameOf(value) !== undefined : true;
}

/** The text may be a list of parts, a number, or an object that holds it under one of the usual names. */
function textOf(value: unknown): unknown {
  if (isFields(value)) return textOf(sortFields(value).given.text ?? JSON.stringify(value));
  return value === null || Array.isArray(value) ? textIn(value) : String(value);
}

/** A speaker or thread may be a number, or an object with a name. */
export function nameOf(value: unknown): string | undefined {
  const name = isFields(value)
    ? (value.name ?? value.displayName ?? value.display_name ?? value.username ?? value.role ?? value.id)
    : value;
  return typeof name === "string" || typeof name === "number" ? String(name) : undefined;
}
