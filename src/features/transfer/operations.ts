import * as z from "zod/mini";
import { peek, type Stream } from "../../core/batches.ts";
import { requireWholeStore } from "../../operations/caller.ts";
import { name, optional } from "../../operations/fields.ts";
import { operation } from "../../operations/operation.ts";
import { journaled } from "../../runs/journaled.ts";
import { STORE_SCOPE } from "../../runs/run.ts";

const stream = z.custom<Stream<unknown>>(
  (value) =>
    typeof value === "object" &&
    value !== null &&
    (Symbol.iterator in value || Symbol.asyncIterator in value),
  "expected an array, an iterable or an async iterable",
);

export const INCLUDE_FORGOTTEN = "Also store what was stored before and has been forgotten.";

export const importRecords = operation({
  name: "import",
  description:
    "Stores a stream of messages, verbatim and in order, or the records of an export. It resolves when their " +
    "vectors are in too. After an interruption, run it again: nothing is stored twice.",
  input: z.strictObject({
    scope: optional(
      name,
      "Where it all goes. Without it, each message or exported memory names its own scope.",
    ),
    records: stream.check(
      z.describe("Messages, with the fields that remember takes; or the records of an export."),
    ),
    // Beside a stream of records, fields travel in the query, as text.
    includeForgotten: optional(z.union([z.boolean(), z.stringbool()]), INCLUDE_FORGOTTEN),
  }),
  access: "write",
  async handle({ scope, records: given, ...options }, context) {
    const { services, caller } = context;
    const { exportedIn, isExportHeader, messagesIn } = await import("./import-input.ts");
    const [first, records] = await peek(given);
    const job = { scope: scope ?? STORE_SCOPE, kind: "import" };
    if (isExportHeader(first)) {
      const { importExported } = await import("../../memory/transfer.ts");
      const notices = new Set<string>();
      const memories = exportedIn(records, first, { target: scope, caller, notices });
      const receipt = await journaled(services.database, job, context, (run) =>
        importExported(services, run, memories, options),
      );
      return { ...receipt, notices: [...receipt.notices, ...notices] };
    }
    const { importMessages } = await import("../../memory/import.ts");
    return journaled(services.database, job, context, (run) =>
      importMessages(services, run, messagesIn(records, scope, caller), options),
    );
  },
});

export const exportRecords = operation({
  name: "export",
  description: "Streams every version of every memory, in the form that import takes back.",
  input: z.strictObject({ scope: optional(name, "Only this scope. The whole store by default.") }),
  access: "read",
  async handle({ scope }, { services, caller }) {
    if (scope === undefined) requireWholeStore(caller, "Exporting the whole store");
    const { exportRecords } = await import("../../memory/transfer.ts");
    return exportRecords(services.database, scope);
  },
});
