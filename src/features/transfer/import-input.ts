import * as z from "zod/mini";
import { BethinkError, messageOf } from "../../core/errors.ts";
import { validate } from "../../core/validate.ts";
import type { Imported } from "../../memory/import.ts";
import {
  EXPORT_VERSION,
  type ExportedMemory,
  type ExportedRecord,
  type ExportHeader,
} from "../../memory/transfer.ts";
import { type Caller, requireScope } from "../../operations/caller.ts";
import { details, name, text, time } from "../../operations/fields.ts";

const MESSAGE = z.strictObject(
  {
    text,
    ...details,
    scope: z.optional(name),
    place: z.optional(text),
    file: z.optional(name),
    revises: z.optional(z.boolean()),
    mayBeCaptured: z.optional(z.boolean()),
    afterGap: z.optional(z.boolean()),
  },
  {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `a message has no field ${issue.keys.map((key) => JSON.stringify(key)).join(" or ")} (fields of your own go in "metadata")`
        : undefined,
  },
);
export type Message = z.input<typeof MESSAGE>;

const EXPORTED = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("bethink-export"), version: z.int(), scope: z.nullable(name) }),
  z.strictObject({
    ...z.required(z.object({ text, ...details })).shape,
    type: z.literal("memory"),
    id: name,
    scope: name,
    saidBefore: z.array(time),
    storedAt: time,
    replaces: z.nullable(name),
    retiredAt: z.nullable(time),
    importKey: z.optional(name),
  }),
  z.strictObject({
    type: z.literal("record"),
    scope: name,
    collection: name,
    key: text,
    value: z.json(),
    restsOn: z.array(name),
  }),
  z.strictObject({ type: z.literal("end"), records: z.int() }),
]);

export function isExportHeader(record: unknown): record is ExportHeader {
  return (record as Partial<ExportHeader> | null | undefined)?.type === "bethink-export";
}

export function checkMessage(record: unknown, what: string): z.output<typeof MESSAGE> {
  return validate(MESSAGE, withoutBlanks(record), what);
}

/** Each message goes to `target`, or where there is none, to its own scope. */
export async function* messagesIn(
  records: AsyncIterable<unknown>,
  target: string | undefined,
  caller: Caller,
): AsyncGenerator<Imported> {
  let position = 0;
  try {
    for await (const record of records) {
      const message = checkMessage(record, `Message ${position + 1}`);
      const { scope = target } = message;
      if (scope === undefined || scope !== (target ?? scope)) {
        const problem =
          scope === undefined ? "needs a scope to go into" : "names another scope than the import's";
        throw new BethinkError("invalid", `Message ${position + 1} ${problem}.`);
      }
      requireScope(caller, scope);
      position++;
      yield { ...message, scope };
    }
  } catch (error) {
    if (position === 0 || !(error instanceof BethinkError)) throw error;
    const advice = "All before it is stored. Mend it and import again: nothing is stored twice.";
    throw new BethinkError(error.code, `${messageOf(error)} ${advice}`, { cause: error });
  }
}

/** Tables and data frames write null or "" for a detail that a row lacks. */
function withoutBlanks(record: unknown): unknown {
  if (typeof record !== "object" || record === null || Array.isArray(record)) return record;
  return Object.fromEntries(
    Object.entries(record).filter(([field, value]) => field === "text" || (value !== null && value !== "")),
  );
}

/** The contents of an export, each in its own scope. Those of a single scope's export go to `target`, if given. */
export async function* exportedIn(
  records: AsyncIterable<unknown>,
  header: ExportHeader,
  { target, caller, notices }: { target: string | undefined; caller: Caller; notices: Set<string> },
): AsyncGenerator<ExportedMemory | ExportedRecord> {
  if (header.version > EXPORT_VERSION) {
    const problem = `The export has version ${header.version}, and this release reads up to ${EXPORT_VERSION}.`;
    throw new BethinkError("invalid", `${problem} Upgrade bethink.`);
  }
  let position = 0;
  let headerAt = 0;
  let ended = false;
  for await (const given of records) {
    const record = validate(EXPORTED, given, `Record ${++position} of the export`);
    ended = record.type === "end";
    if (record.type === "bethink-export") headerAt = position;
    if (record.type === "end") requireWhole(record.records, position - headerAt - 1);
    if (record.type !== "memory" && record.type !== "record") continue;
    if (record.type === "record" && !caller.local) {
      notices.add(
        "Records were left out, as they can name paths and hold keys. Import on the server's machine to keep them.",
      );
      continue;
    }
    if (header.scope === null && target !== undefined && record.scope !== target) {
      const problem = `The export is of a whole store, and holds the scope ${JSON.stringify(record.scope)}.`;
      throw new BethinkError(
        "invalid",
        `${problem} Import it without naming a scope, so that scopes stay apart.`,
      );
    }
    const scope = target ?? record.scope;
    requireScope(caller, scope);
    yield { ...record, scope };
  }
  if (!ended) {
    const problem = `The export is cut short after record ${position}. All before that is stored.`;
    throw new BethinkError("invalid", `${problem} Import a whole copy: nothing is stored twice.`);
  }
}

function requireWhole(written: number, read: number): void {
  if (read === written) return;
  const problem = `The export has ${read} of the ${written} lines that it counts. Its memories are stored.`;
  throw new BethinkError("invalid", `${problem} Import a whole copy: nothing is stored twice.`);
}
