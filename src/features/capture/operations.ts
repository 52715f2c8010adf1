/** What a coding agent's hooks ask for. Each is quick, and loads no model unless it is told to. */
import * as z from "zod/mini";
import { LIMITS } from "../../core/limits.ts";
import { rememberInAHurry } from "../../memory/hurried.ts";
import { details, name, optional, scope, statement, text } from "../../operations/fields.ts";
import { type Context, type Operation, operation } from "../../operations/operation.ts";
import { latestCheckpoint, type Summariser, saveCheckpoint } from "./checkpoint.ts";

const UNNAMED = "default";

const thread = optional(name, "The conversation. Name it if several are under way in this project.");
const lines = z.array(statement).check(z.maxLength(LIMITS.items));

export const capture = operation({
  name: "capture",
  description: "Stores one turn of a conversation quickly. Its vector follows later.",
  input: z.strictObject({
    scope,
    text: statement,
    speaker: details.speaker,
    thread: details.thread,
    at: details.at,
  }),
  access: "write",
  handle: ({ scope, ...turn }, { services }) =>
    rememberInAHurry(services, scope, { ...turn, kind: "message" }),
});

export const checkpoint = operation({
  name: "checkpoint",
  description:
    "Saves where the work stands, for `restore` to give back. Use it before your context is cleared, or before a " +
    "long pause. What you leave out is quoted from the conversation's captured turns.",
  input: z.strictObject({
    scope,
    thread,
    task: optional(statement, "What you are doing."),
    decisions: optional(lines, "What was decided, and why."),
    files: optional(lines, "The files being worked on."),
    errors: optional(lines, "Errors that are still open."),
    next: optional(lines, "The next steps."),
    turns: optional(
      z.array(z.strictObject({ speaker: name, text })).check(z.maxLength(LIMITS.ids)),
      "The conversation to quote from, in place of what was captured.",
    ),
    summarise: optional(z.boolean(), "Have the summariser, if one is configured, write what you leave out."),
  }),
  access: "write",
  tool: { title: "Save a checkpoint", idempotent: true },
  handle: async ({ thread = UNNAMED, summarise, ...input }, context) =>
    saveCheckpoint(
      context.services,
      { ...input, thread },
      summarise ? await summariserOf(context) : undefined,
    ),
});

async function summariserOf(context: Context): Promise<Summariser | undefined> {
  const { withoutRun } = await import("../../operations/as-run.ts");
  const { summarise } = await import("./summarise.ts");
  const chat = await withoutRun(context, {}, (_steps, chats) => chats.optional("summariser"));
  return chat && ((turns) => summarise(chat, turns));
}

export const restore = operation({
  name: "restore",
  description: "Gives a conversation's latest checkpoint, or null if it has none.",
  input: z.strictObject({ scope, thread }),
  access: "read",
  tool: { title: "Restore a checkpoint", idempotent: true },
  async handle({ scope, thread = UNNAMED }, { services }) {
    const latest = await services.database.read((reader) => latestCheckpoint(reader, scope, thread));
    return latest ? { id: latest.id, at: latest.at, text: latest.text } : null;
  },
});

export const FOR_AGENTS: readonly Operation[] = [capture, checkpoint, restore];
