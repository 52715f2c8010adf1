import * as z from "zod/mini";
import { BethinkError } from "../../../core/errors.ts";
import { LIMITS } from "../../../core/limits.ts";
import type { Memory, Timestamp } from "../../../core/memory.ts";
import { localTimestamp } from "../../../core/time.ts";
import { remember as rememberDraft } from "../../../memory/remember.ts";
import { details, id, name, optional, scope, statement } from "../../../operations/fields.ts";
import { operation } from "../../../operations/operation.ts";
import type { Database } from "../../../store/database.ts";

export const remember = operation({
  name: "remember",
  description:
    "Stores one memory word for word, with credentials redacted. Use it for what will matter later: a decision " +
    "and its reason, a preference, a fact. The receipt lists close memories; if one is now out of date, " +
    "remember the new text with `replaces` set to its id.",
  input: z.strictObject({
    scope,
    text: statement.check(z.describe("What to remember, in words that will make sense on their own.")),
    replaces: optional(
      name,
      "The id of a memory that this is a new version of. What is left out here is kept from it.",
    ),
    byAgent: optional(
      z.boolean(),
      "Set if a model wrote it. It then enters a brief only if it is pinned or kept.",
    ),
    ...details,
  }),
  access: "write",
  tool: { title: "Remember", idempotent: true },
  async handle({ scope, ...draft }, { services }) {
    return rememberDraft(services, scope, draft);
  },
});

export const retire = operation({
  name: "retire",
  description:
    "Hides a memory that is wrong or no longer wanted from recall. Nothing is erased, and `unretire` undoes it.",
  input: z.strictObject({ scope, id }),
  access: "write",
  tool: { title: "Retire a memory", idempotent: true },
  handle: (input, { services }) => setRetired(services.database, input, localTimestamp(Date.now())),
});

export const unretire = operation({
  name: "unretire",
  description: "Brings a retired memory back into recall.",
  input: z.strictObject({ scope, id }),
  access: "write",
  tool: { title: "Bring a retired memory back", idempotent: true },
  handle: (input, { services }) => setRetired(services.database, input, null),
});

function setRetired(
  database: Database,
  { scope, id }: { scope: string; id: string },
  at: Timestamp | null,
): Promise<Memory> {
  return database.write(async (writer) => {
    await writer.setRetired(scope, id, at);
    const versions = await writer.versions(scope, id);
    return versions[versions.length - 1];
  });
}

export const forget = operation({
  name: "forget",
  description:
    "Erases memories for good: every version, all that was derived from them, their index entries and their " +
    "bytes in the store's files. Wiki sentences that rested only on them are withdrawn, and the receipt says what remains.",
  input: z.strictObject({
    scope,
    id: optional(name, "One memory to erase."),
    ids: optional(z.array(name).check(z.maxLength(LIMITS.ids)), "Several memories to erase."),
    all: optional(z.literal(true), "Erase all that the scope holds."),
  }),
  access: "write",
  async handle({ scope, id, ids, all }, context) {
    if ([id, ids, all].filter((target) => target !== undefined).length !== 1) {
      throw new BethinkError("invalid", "forget: give exactly one of id, ids and all.");
    }
    const { forget, forgetAll } = await import("../../../memory/forget.ts");
    const { forgetWithWiki } = await import("../../../app/forget.ts");
    const target = { scope, ids: id === undefined ? (ids ?? []) : [id], all: all ?? false };
    const { HookFiles } = await import("../../../services/hook-files.ts");
    new HookFiles(context.services.config.store).forget(scope, target.all);
    return forgetWithWiki(context, target, () =>
      all ? forgetAll(context.services, scope) : forget(context.services, scope, target.ids),
    );
  },
});
