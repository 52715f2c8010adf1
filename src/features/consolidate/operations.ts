import * as z from "zod/mini";
import { BethinkError } from "../../core/errors.ts";
import { reinstateFact } from "../../memory/supersession.ts";
import { HEADINGS } from "../../operations/command.ts";
import { count, filterOf, filters, name, optional, scope } from "../../operations/fields.ts";
import { operation } from "../../operations/operation.ts";
import { runFields } from "../../services/chat-choice.ts";
import type { Consolidated } from "./consolidate.ts";
import { type Fact, factsOn, type Relation, relationsIn } from "./facts.ts";
import { factsReply, noticesIfEmpty, renderConsolidated, renderFacts, renderRelations } from "./render.ts";

const DEFAULT_LIMIT = 50;
const NO_MODEL = "There is no chat model, so no facts were drawn. --model gives one.";

const entity = name.check(
  z.describe('A person, project, place or organisation, by its whole name; or "user".'),
);
const limit = optional(count, `At most this many: ${DEFAULT_LIMIT} by default.`);

export const consolidate = operation({
  name: "consolidate",
  description:
    "Draws short dated facts from the memories that are new since last time, checks each against what it cites, " +
    "and marks those that a newer fact contradicts. It also chooses their standing notes, and links each to what it " +
    "outdates. With no chat model it only fills in missing vectors and notes.",
  input: z.strictObject({ scope, ...runFields }),
  access: "write",
  async handle(input, context): Promise<Consolidated & { run: string }> {
    const { asRun } = await import("../../operations/as-run.ts");
    const { consolidate, finishUpkeep } = await import("./consolidate.ts");
    const { services } = context;
    const { scope } = input;
    return asRun(context, { scope, kind: "consolidate", input }, async (run, chats) => {
      const chat = await chats.optional("extractor");
      if (chat) return consolidate({ services, scope, run, chat, entailer: services.models.entailer });
      const notices = [NO_MODEL, ...(await finishUpkeep({ services, scope, run }))];
      return { read: 0, facts: 0, rejected: 0, superseded: 0, notes: 0, outdated: 0, notices };
    });
  },
  resumable: true,
  command: {
    usage: "consolidate",
    summary: "have a chat model draw facts and choose notes from what is new",
    heading: HEADINGS.build,
    examples: ["bethink consolidate --model ollama/llama3.2"],
    store: "fail",
  },
  print: renderConsolidated,
});

export const profile = operation({
  name: "profile",
  description:
    "Gives the current facts on a person or project, newest first, each with the ids of the memories that show it. " +
    "It has only what consolidation has drawn; to search all, use recall.",
  input: z.strictObject({
    scope,
    entity: optional(
      entity,
      'A person, project, place or organisation, by its whole name, or "user". All by default.',
    ),
    limit,
    asOf: filters.asOf,
    history: optional(z.boolean(), "Also give the facts that were superseded, with the reasons."),
  }),
  access: "read",
  async handle({ scope, entity, limit = DEFAULT_LIMIT, history, asOf }, { services }): Promise<Fact[]> {
    const wanted = { asOf: filterOf({ asOf }).asOf, limit, history };
    return services.database.read((reader) => factsOn(reader, scope, entity, wanted));
  },
  command: {
    usage: "profile [entity...]",
    summary: "the current facts on a person or project",
    heading: HEADINGS.build,
    examples: ["bethink profile Ana", "bethink profile Ana --as-of 2026-03"],
    store: "empty",
  },
  print: renderFacts,
  notices: noticesIfEmpty,
  tool: {
    title: "Facts on a person or project",
    listed: { fields: ["entity"], when: "facts" },
    idempotent: true,
    reply: factsReply,
  },
});

export const related = operation({
  name: "related",
  description: "Gives the entities that share a current fact with this one, most closely tied first.",
  input: z.strictObject({ scope, entity, limit }),
  access: "read",
  handle: async ({ scope, entity, limit = DEFAULT_LIMIT }, { services }): Promise<Relation[]> =>
    relationsIn(await services.database.read((reader) => factsOn(reader, scope, entity)), entity).slice(
      0,
      limit,
    ),
  command: {
    usage: "related <entity...>",
    summary: "who and what is tied to a person or project",
    heading: HEADINGS.build,
    store: "empty",
  },
  print: renderRelations,
  notices: noticesIfEmpty,
});

export const reinstate = operation({
  name: "reinstate",
  description: "Makes a superseded fact current again, beside the one that superseded it.",
  input: z.strictObject({ scope, id: name.check(z.describe("The id of the superseded fact.")) }),
  access: "write",
  async handle({ scope, id }, { services }) {
    if (await services.database.write([scope], (writer) => reinstateFact(writer, scope, id))) return { id };
    throw new BethinkError("not_found", `No fact ${JSON.stringify(id)} of this scope is superseded.`);
  },
  command: {
    usage: "reinstate <id>",
    summary: "make a superseded fact current again",
    heading: HEADINGS.build,
    store: "fail",
  },
  print: ({ id }) => `Fact ${id} is current again.`,
});
