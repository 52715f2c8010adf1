import * as z from "zod/mini";
import { BethinkError } from "../../../core/errors.ts";
import { LIMITS } from "../../../core/limits.ts";
import { PERSONAL } from "../../../core/memory.ts";
import { publicScope } from "../../../core/private-scopes.ts";
import type { Wrap } from "../../../display/terminal.ts";
import type { CommandGroup } from "../../../operations/command.ts";
import { HEADINGS, UsageError } from "../../../operations/command.ts";
import { count, id, name, optional, scope, statement } from "../../../operations/fields.ts";
import type { View } from "../../../operations/operation.ts";
import { operation } from "../../../operations/operation.ts";
import type { Note } from "../notes.ts";
import { listNotes as list, notesAsMarkdown } from "../notes.ts";
import { noNotesIn, renderNotes } from "../render.ts";
import { judgeNotes, linkNotes, unlinkNotes } from "../verdicts.ts";

const DEFAULT_LIMIT = 50;

const target = z.strictObject({
  scope,
  id,
  quote: optional(statement, "Some of the note's words, exactly, if the memory has several notes or none."),
});

export const notesGroup: CommandGroup = {
  usage: "notes",
  summary: "the rules, preferences and decisions that a model is told at the start",
  heading: HEADINGS.change,
  examples: ["bethink notes", "bethink notes drop 3f9c2a7be01d4c55", "bethink notes --markdown >> AGENTS.md"],
};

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
  async handle({ scope, limit = DEFAULT_LIMIT, all = false }, { services }): Promise<Note[]> {
    await services.upkeep.catchUp([scope]);
    return list(services.database, scope, { limit, all });
  },
  command: {
    usage: "notes list",
    summary: "list them, best first",
    isDefault: true,
    fields: { markdown: optional(z.boolean(), "Print this project's as a section for AGENTS.md.") },
    store: "empty",
    async run({ scope, markdown, ...wanted }, { call, callOwn, print, notify, scopes }) {
      if (markdown) {
        if (wanted.all || wanted.limit) throw new UsageError("--markdown takes neither --all nor --limit");
        const section = (await call(notesMarkdown, { scope })).markdown;
        if (section === "") notify(noNotesIn([scope]));
        return print(section, (text) => text.trimEnd());
      }
      const [read, notes] = [[scope, ...scopes().also], [] as Note[]];
      for (const each of read) notes.push(...(await callOwn({ ...wanted, scope: each })));
      if (notes.length === 0) notify(noNotesIn(read));
      return print(notes, (shown, wrap) => renderNotes(shown, wrap, scope));
    },
  },
});

export const notesMarkdown = operation({
  name: "notes-markdown",
  description:
    "Gives a project's current standing notes as a section for AGENTS.md. It refuses the scope personal.",
  input: z.strictObject({ scope }),
  access: "read",
  async handle({ scope }, { services }): Promise<{ markdown: string }> {
    if (publicScope(scope) === PERSONAL) {
      throw new BethinkError(
        "invalid",
        "Personal notes are not written out for a file that others read. Run this in a repository, or name a scope.",
      );
    }
    await services.upkeep.catchUp([scope]);
    return {
      markdown: notesAsMarkdown(await list(services.database, scope, { limit: LIMITS.rules, all: false })),
    };
  },
});

export const keepNote = operation({
  name: "notes-keep",
  description:
    "Puts a memory's note in every brief, ahead of those that were found, whoever's words it holds.",
  input: target,
  access: "write",
  handle: (input, { services }) => judgeNotes(services, input, "kept"),
  command: { usage: "notes keep <id>", summary: "put a note in every brief", store: "fail", anyScope: true },
  print: renderChange,
});

export const dropNote = operation({
  name: "notes-drop",
  description: "Keeps a memory's notes out of every brief. The memory stays, and is recalled as before.",
  input: target,
  access: "write",
  handle: (input, { services }) => judgeNotes(services, input, "dropped"),
  command: {
    usage: "notes drop <id>",
    summary: "keep a note out of every brief",
    store: "fail",
    anyScope: true,
  },
  print: renderChange,
});

export const linkNote = operation({
  name: "notes-link",
  description: "Marks a memory's note as outdated by a later memory.",
  input: z.extend(target, { by: name.check(z.describe("The id of the later memory.")) }),
  access: "write",
  handle: ({ by, ...older }, { services }) => linkNotes(services, older, by),
  command: {
    usage: "notes link <id> <by>",
    summary: "mark a note as outdated by a later memory",
    store: "fail",
    anyScope: true,
  },
  print: renderChange,
});

export const unlinkNote = operation({
  name: "notes-unlink",
  description: "Makes an outdated note current again.",
  input: target,
  access: "write",
  handle: (input, { services }) => unlinkNotes(services, input),
  command: {
    usage: "notes unlink <id>",
    summary: "make an outdated note current again",
    store: "fail",
    anyScope: true,
  },
  print: renderChange,
});

function renderChange(notes: Note[], wrap: Wrap, { input }: View<{ scope: string }>): string {
  return renderNotes(notes, wrap, input.scope) || "That memory has no note, and will get none.";
}
