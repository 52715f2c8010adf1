/** The operations that a coding agent's hooks call. They are fast, and load no model unless asked to. */

import * as z from "zod/mini";
import { LIMITS } from "../../core/limits.ts";
import { TURN_KINDS } from "../../core/memory.ts";
import { AS_DATA, entry } from "../../display/replies.ts";
import { formatMinute } from "../../display/wording.ts";
import { PLACES } from "../../memory/places.ts";
import { redactFor } from "../../memory/redact.ts";
import { rememberWithoutModels } from "../../memory/without-models.ts";
import { HEADINGS, UsageError } from "../../operations/command.ts";
import { details, name, optional, scope, statement, text, time } from "../../operations/fields.ts";
import { type Context, operation } from "../../operations/operation.ts";
import { latestCheckpoint, type Summariser, saveCheckpoint } from "./checkpoint.ts";

const UNNAMED = "default";

const thread = optional(name, "The conversation. Name it if several are under way in this project.");
const turnKind = optional(
  z.enum(TURN_KINDS),
  "A message by default. A decision is an option that the user chose, and an approved plan is one that they agreed to.",
);
const lines = z.array(statement).check(z.maxLength(LIMITS.items));

export const capture = operation({
  name: "capture",
  description:
    "Stores one turn of a conversation quickly. Its vector follows later. Gives null if it is a retry of a turn that has been forgotten.",
  input: z.strictObject({
    scope,
    text: statement,
    speaker: details.speaker,
    thread: details.thread,
    at: details.at,
    kind: turnKind,
  }),
  access: "write",
  async handle({ scope, ...turn }, { services }) {
    const { at, thread = null, speaker = null } = turn;
    const place = at && PLACES.message({ scope, thread, speaker }, Date.parse(at));
    if (place && (await services.database.read(({ forgotten }) => forgotten.has(place)))) return null;
    return rememberWithoutModels(services, scope, { ...turn, kind: turn.kind ?? "message" });
  },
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
      z
        .array(z.strictObject({ speaker: name, text, at: z.optional(time), kind: turnKind }))
        .check(z.maxLength(LIMITS.ids)),
      "The conversation to quote from, in place of what was captured. It is ignored if any of it has been forgotten.",
    ),
    summarise: optional(z.boolean(), "Have the summariser, if one is configured, write what you leave out."),
  }),
  access: "write",
  handle: async ({ scope, thread = UNNAMED, summarise, ...said }, context) =>
    saveCheckpoint(
      context.services,
      // Quotes are cut short and put on one line, after which a credential might not be recognised.
      { ...(await redactFor(context.services, said)), scope, thread },
      summarise ? await openSummariser(context) : undefined,
    ),
  command: {
    usage: "checkpoint",
    summary: "save where the work stands",
    heading: HEADINGS.agents,
    examples: ['bethink checkpoint --task "Move to pnpm" --next "Update CI"', "bethink restore"],
    flags: {
      decisions: "--decision <text>",
      files: "--file <path>",
      errors: "--error <text>",
      summarise: {
        spelling: "--no-summarise",
        description: "quote the turns, even if a chat model is configured",
      },
      turns: false,
    },
    store: "create",
    async run(input, { proceed }) {
      if (await proceed(input)) return;
      throw new UsageError(
        "there is nothing to save; give --task, or the --thread of a captured conversation",
      );
    },
  },
  print: (saved) => saved?.text ?? "",
  tool: {
    title: "Save a checkpoint",
    onConversations: true,
    idempotent: true,
    reply: (saved) => [saved ? `Saved checkpoint ${saved.id}.` : "There was nothing to save. Give a task."],
  },
});

async function openSummariser(context: Context): Promise<Summariser | undefined> {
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
  async handle({ scope, thread = UNNAMED }, { services }) {
    const latest = await services.database.read((reader) => latestCheckpoint(reader, scope, thread));
    return latest ? { id: latest.id, at: latest.at, text: latest.text } : null;
  },
  command: {
    usage: "restore",
    summary: "give the latest checkpoint",
    heading: HEADINGS.agents,
    store: "empty",
  },
  print: (saved) => saved?.text ?? "",
  notices: (saved) =>
    saved ? [] : ["There is no such checkpoint. `bethink list --kind checkpoint` shows this project's."],
  tool: {
    title: "Restore a checkpoint",
    onConversations: true,
    idempotent: true,
    reply: (saved) =>
      saved
        ? [AS_DATA, entry([saved.id, formatMinute(saved.at)], null, saved.text)]
        : ["There is no checkpoint."],
  },
});
