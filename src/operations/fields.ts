/** The pieces that the operations' inputs are made of. */
import { resolve } from "node:path";
import * as z from "zod/mini";
import { messageOf } from "../core/errors.ts";
import { inputSchemaOf } from "../core/json-schema.ts";
import { LIMITS } from "../core/limits.ts";
import type { Filter, Json } from "../core/memory.ts";
import { parseMetadataFilter } from "../core/metadata-filter.ts";
import { localTimestamp, parseTime, periodOf } from "../core/time.ts";

export function optional<Schema extends z.ZodMiniType>(
  schema: Schema,
  description: string,
): z.ZodMiniOptional<Schema> {
  // Unlike `check(z.describe(…))`, this makes no copy, and a cold start builds hundreds.
  const field = z.optional(schema);
  z.globalRegistry.add(field, { description });
  return field;
}

export const name = z.string().check(
  z.minLength(1, "must not be empty"),
  z.maxLength(LIMITS.name),
  z.refine((value) => value.isWellFormed(), "must be well-formed Unicode"),
);

const LOCAL_ONLY = "x-local-only";

/** Marks a field that names a path, module, program or model, which no remote caller may choose. */
export function localOnly<Schema extends z.ZodMiniType>(schema: Schema): Schema {
  return schema.check(z.meta({ [LOCAL_ONLY]: true }));
}

/** The names of an input's fields that are marked, or that hold something marked. */
export function localFieldsOf(input: z.ZodMiniObject): string[] {
  return Object.entries(inputSchemaOf(input).properties ?? {})
    .filter(([, field]) => JSON.stringify(field).includes(`"${LOCAL_ONLY}":`))
    .map(([key]) => key);
}

/** Made absolute, so that a run can be resumed from another folder. */
export const path = localOnly(name.check(z.overwrite((value) => resolve(value))));

export const scope = name.check(z.describe("The scope, matched exactly."));
export const id = name.check(z.describe("The id of the memory, or of any of its versions."));
export const count = z.int().check(z.minimum(1), z.maximum(LIMITS.items));

/** Text as SQLite and Postgres can hold it: half a surrogate pair becomes U+FFFD. */
export const text = z.string().check(
  z.maxLength(LIMITS.text),
  z.overwrite((value) => value.toWellFormed()),
);

/** Text that is not blank. */
export const statement = text.check(z.refine((value) => value.trim() !== "", "must not be empty"));

/** Makes a transform from a parser, and reports what the parser throws as a validation issue. */
function reading<From, To>(read: (value: From) => To): z.ZodMiniTransform<To, From> {
  return z.transform((value: From, { issues }) => {
    try {
      return read(value);
    } catch (error) {
      issues.push({ code: "custom", message: messageOf(error), input: value });
      return z.NEVER;
    }
  });
}

/** A string, for which a program may also pass another type. Its JSON Schema is the string's. */
function spelled<Other>(spell: (value: Other | string) => unknown): z.ZodMiniType<string, Other | string> {
  return z.pipe(reading(spell), name) as z.ZodMiniType<string, Other | string>;
}

const nameOrNumber = spelled<number>((value) => {
  if (typeof value !== "number") return value;
  // Chat services number their messages past 2^53, where two ids round to one.
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return String(value);
  throw new Error("a number this long loses its last digits, so put it in quotes");
});

const dateOrText = spelled<Date>((value) => {
  if (typeof value === "number")
    throw new Error(`${value} could be seconds or milliseconds. Write it like 2026-05-08T13:56:00Z`);
  return value instanceof Date ? (value.toJSON() ?? String(value)) : value;
});

export const time = z.pipe(dateOrText, reading(parseTime));
export const timeZone = z.pipe(
  name,
  reading((zone: string) => {
    localTimestamp(0, zone);
    return zone;
  }),
);
const periodStart = z.pipe(
  dateOrText,
  reading((value: string) => periodOf(value).since),
);
const periodEnd = z.pipe(
  dateOrText,
  reading((value: string) => periodOf(value).until),
);

function requireJson(value: unknown, depth: number): void {
  if (/bigint|function|symbol/.test(typeof value))
    throw new Error(`must be JSON, which has no ${typeof value}`);
  if (value === null || typeof value !== "object") return;
  if (depth > LIMITS.metadataDepth) throw new Error(`must be at most ${LIMITS.metadataDepth} levels deep`);
  for (const part of Object.values(value)) requireJson(part, depth + 1);
}

const metadata = z.pipe(
  z.record(z.string(), z.unknown()),
  reading((value: Record<string, unknown>): Record<string, Json> => {
    requireJson(value, 1);
    const json = JSON.stringify(value);
    if (json.length > LIMITS.metadata)
      throw new Error(`must be at most ${LIMITS.metadata} characters as JSON`);
    return JSON.parse(json);
  }),
);

const metadataFilter = z.pipe(
  metadata,
  reading((value: Record<string, Json>) => {
    parseMetadataFilter(value);
    return value;
  }),
);

const tags = z.array(name).check(z.maxLength(LIMITS.tags));

const offset = z.optional(z.int().check(z.minimum(0)));
const source = z
  .strictObject({ id: name, start: offset, end: offset, shared: z.optional(z.literal(true)) })
  .check(
    z.refine(
      ({ start, end }) => (start === undefined || end === undefined ? start === end : start <= end),
      "a span needs a start, and an end that is not before it",
    ),
  );

/** What a caller may say of a memory beside its text. */
export const details = {
  kind: optional(name, 'What sort of memory it is, such as "note", "decision" or "preference".'),
  speaker: optional(z.nullable(name), "Who said it."),
  thread: optional(z.nullable(nameOrNumber), "The conversation that it belongs to."),
  at: optional(time, "When it happened or was said, in ISO 8601. Now by default."),
  ref: optional(
    z.nullable(nameOrNumber),
    "Your own name for it, unique in its thread. A retry with it stores nothing twice.",
  ),
  tags: optional(tags, "Labels to filter by."),
  metadata: optional(metadata, "Any JSON object. Its top-level values can be filtered by."),
  pinned: optional(z.boolean(), "Marks it as important, which lifts its rank."),
  expires: optional(z.nullable(time), "When recall stops giving it, in ISO 8601."),
  sources: optional(
    z.array(source),
    "The memories that it was derived from. Forgetting one erases it too, and replacing, retiring or expiring one hides it, unless that one is `shared` and another such remains.",
  ),
};

const oneOrMore = z.pipe(
  z.union([nameOrNumber, z.array(nameOrNumber)]),
  reading((value: string | string[]) => {
    const values = [value].flat();
    if (values.length > LIMITS.alternatives)
      throw new Error(`must have at most ${LIMITS.alternatives} values`);
    return values;
  }),
);

export const filters = {
  since: optional(periodStart, "Only what was said at or after this time or date (UTC if it has no offset)."),
  until: optional(periodEnd, "Only what was said up to this time, or to the end of this date."),
  asOf: optional(periodEnd, "See the versions that held at this time, and nothing said after it."),
  speaker: optional(oneOrMore, "Only what one of these speakers said."),
  thread: optional(oneOrMore, "Only these threads."),
  kind: optional(oneOrMore, "Only these kinds."),
  tags: optional(tags, "Only memories that have all these tags."),
  metadata: optional(
    metadataFilter,
    'Only memories whose metadata matches at all these keys: a value, any of a list, or a range such as {"gte": 4, "lt": 9}.',
  ),
  pinned: optional(z.boolean(), "Only pinned memories, or only the others."),
};

export function filterOf(input: Omit<Filter, "now">, now = Date.now()): Filter {
  const { since, until, asOf, speaker, thread, kind, tags, metadata, pinned, retired, expired } = input;
  const lastMoment = asOf === undefined ? undefined : asOf - 1;
  return {
    now,
    since,
    until,
    asOf: lastMoment,
    speaker,
    thread,
    kind,
    tags,
    metadata,
    pinned,
    retired,
    expired,
  };
}
