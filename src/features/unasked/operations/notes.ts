import * as z from "zod/mini";
import { BethinkError } from "../../../core/errors.ts";
import { LIMITS } from "../../../core/limits.ts";
import { PERSONAL } from "../../../core/memory.ts";
import { count, id, name, optional, scope, statement } from "../../../operations/fields.ts";
import { type Operation, operation } from "../../../operations/operation.ts";
import { listNotes as list, notesAsMarkdown } from "../notes.ts";
import { judgeNotes, linkNotes, unlinkNotes } from "../verdicts.ts";

const DEFAULT_LIMIT = 50;

const target = z.strictObject({
  scope,
  id,
  quote: optional(statement, "Some of the note's words, exactly, if the memory has several notes or none."),
});

export const listNotes = operation({
  name: "notes-list",
  description:
    "Lists the standing notes that may enter a brief, best first. Each is a verbatim part of a memory.",
  input: z.strictObject({
    scope,
    limit: optional(count, `At most this many: ${DEFAULT_LIMIT} by default.`),
    all: optional(
      z.boolean(),
      "Also those that are outdated or dropped, and those that are not in the user's words.",
    ),
  }),
  access: "read",
  async handle({ scope, limit = DEFAULT_LIMIT, all = false }, { services }) {
    await services.upkeep.catchUp([scope]);
    return list(services.database, scope, { limit, all });
  },
});

export const notesMarkdown = operation({
  name: "notes-markdown",
  description:
    "Gives a project's current standing notes as a section for AGENTS.md. It refuses the scope personal.",
  input: z.strictObject({ scope }),
  access: "read",
  async handle({ scope }, context): Promise<{ markdown: string }> {
    if (scope === PERSONAL) {
      throw new BethinkError(
        "invalid",
        "Personal notes are not written out for a file that others read. Run this in a repository, or name a scope.",
      );
    }
    return { markdown: notesAsMarkdown(await listNotes.handle({ scope, limit: LIMITS.rules }, context)) };
  },
});

export const keepNote = operation({
  name: "notes-keep",
  description:
    "Puts a memory's note in every brief, ahead of those that were found, whoever's words it holds.",
  input: target,
  access: "write",
  handle: (input, { services }) => judgeNotes(services, input, "kept"),
});

export const dropNote = operation({
  name: "notes-drop",
  description: "Keeps a memory's notes out of every brief. The memory stays, and is recalled as before.",
  input: target,
  access: "write",
  handle: (input, { services }) => judgeNotes(services, input, "dropped"),
});

export const linkNote = operation({
  name: "notes-link",
  description: "Marks a memory's note as outdated by a later memory.",
  input: z.extend(target, { by: name.check(z.describe("The id of the later memory.")) }),
  access: "write",
  handle: ({ by, ...older }, { services }) => linkNotes(services, older, by),
});

export const unlinkNote = operation({
  name: "notes-unlink",
  description: "Makes an outdated note current again.",
  input: target,
  access: "write",
  handle: (input, { services }) => unlinkNotes(services, input),
});

export const NOTES: readonly Operation[] = [
  listNotes,
  notesMarkdown,
  keepNote,
  dropNote,
  linkNote,
  unlinkNote,
];
