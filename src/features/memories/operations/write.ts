import { resolve } from "node:path";
import * as z from "zod/mini";
import type { Memory, Timestamp } from "../../../core/memory.ts";
import { localTimestamp } from "../../../core/time.ts";
import { storageNotices } from "../../../display/wording.ts";
import { remember as rememberDraft } from "../../../memory/remember.ts";
import { HEADINGS } from "../../../operations/command.ts";
import { details, id, name, optional, scope, statement } from "../../../operations/fields.ts";
import { operation } from "../../../operations/operation.ts";
import { projectRoot, tieTo } from "../../../services/tied-files.ts";
import type { Database } from "../../../store/database.ts";
import { renderReceipt } from "../render.ts";
import { receiptReply } from "../replies.ts";
import { ON_A_MEMORY } from "./read.ts";

const file = optional(name, "A file of the project that it is about. It is flagged when that changes.");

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
  async handle({ scope, ...draft }, { services }) {
    return rememberDraft(services, scope, draft);
  },
  command: {
    usage: "remember [text...]",
    summary: "store one memory, word for word",
    heading: HEADINGS.start,
    examples: [
      'bethink remember "Staging is reset every night" --tag ops',
      'bethink remember "Staging is reset on Sundays" --replaces 3f9c2a7b1d4e8f60',
      "git log -1 --format=%B | bethink remember -",
      'bethink remember -- "--force is banned on main"',
    ],
    fields: { file },
    flags: {
      replaces: "--replaces <id>",
      pinned: { negation: "unpin the new version" },
      byAgent: false,
      sources: false,
    },
    store: "create",
    anyScope: true,
    prepare(given) {
      if (given.file === undefined) return given;
      return { ...given, metadata: { ...given.metadata, ...tieTo(projectRoot("."), resolve(given.file)) } };
    },
  },
  print: renderReceipt,
  notices: storageNotices,
  tool: {
    title: "Remember",
    listed: { fields: ["text", "replaces", "pinned", "expires", "file", "personal"] },
    idempotent: true,
    anyScope: true,
    personal: "Set for what is about the user and holds in every project, not just this one.",
    fields: { file },
    projectFields: ["file"],
    prepare: (given, { project }) => ({
      ...given,
      metadata: project && given.file ? tieTo(project, given.file) : undefined,
      byAgent: true,
    }),
    reply: receiptReply,
  },
});

export const retire = operation({
  name: "retire",
  description: "Hides a memory that is wrong or no longer wanted from recall. Nothing is erased.",
  input: z.strictObject({ scope, id }),
  access: "write",
  handle: (input, { services }) => setRetired(services.database, input, localTimestamp(Date.now())),
  command: { usage: "retire <id>", summary: "hide a memory from recall, without erasing it", ...ON_A_MEMORY },
  print: ({ id }) => `Retired ${id}. \`bethink unretire ${id}\` brings it back.`,
  tool: {
    title: "Retire a memory",
    listed: { fields: ["id"] },
    idempotent: true,
    anyScope: true,
    reply: ({ id }) => [`Retired ${id}. \`bethink unretire ${id}\` brings it back.`],
  },
});

export const unretire = operation({
  name: "unretire",
  description: "Brings a retired memory back into recall.",
  input: z.strictObject({ scope, id }),
  access: "write",
  handle: (input, { services }) => setRetired(services.database, input, null),
  command: { usage: "unretire <id>", summary: "bring a retired memory back", ...ON_A_MEMORY },
  print: ({ id }) => `Brought back ${id}.`,
  tool: {
    title: "Bring a retired memory back",
    idempotent: true,
    anyScope: true,
    reply: ({ id }) => [`Brought back ${id}.`],
  },
});

function setRetired(
  database: Database,
  { scope, id }: { scope: string; id: string },
  at: Timestamp | null,
): Promise<Memory> {
  return database.write([scope], async (writer) => {
    await writer.setRetired(scope, id, at);
    const versions = await writer.versions(scope, id);
    return versions[versions.length - 1];
  });
}
