import * as z from "zod/mini";
import { newId } from "../../core/digest.ts";
import { BethinkError, noSuchMemory } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { redactFor } from "../../memory/redact.ts";
import { listRecords, type SteeringRecords, steeringCollection } from "../../memory/steering.ts";
import type { CommandGroup } from "../../operations/command.ts";
import { HEADINGS } from "../../operations/command.ts";
import { name, optional, scope, time } from "../../operations/fields.ts";
import { type Operation, operation } from "../../operations/operation.ts";
import type { Reminder, Rule } from "../../recall/types.ts";
import type { Services } from "../../services/services.ts";
import { ON_A_MEMORY } from "../memories/operations/read.ts";

type Collection = "rules" | "reminders";

const scopeOnly = z.strictObject({ scope });
const scopeAndId = z.strictObject({ scope, id: name });

export const rulesGroup: CommandGroup = {
  usage: "rules",
  summary: "make recall boost or hide some memories",
  heading: HEADINGS.change,
};
export const remindersGroup: CommandGroup = {
  usage: "reminders",
  summary: "have recall bring something up, on a topic or at a time",
  heading: HEADINGS.change,
};

export const rate = operation({
  name: "rate",
  description:
    "Says whether a recalled memory was useful. That shifts its rank a little, and never deletes it.",
  input: z.strictObject({ scope, id: name.check(z.describe("The id of the memory.")), useful: z.boolean() }),
  access: "write",
  handle: ({ scope, id, useful }, { services }) =>
    services.database.write([scope], async (writer) => {
      if (!(await writer.get(scope, id))) throw noSuchMemory(scope, id);
      const ratings = steeringCollection(scope, "ratings");
      const rating = ((await writer.records.get<number>(ratings, id)) ?? 0) + (useful ? 1 : -1);
      await writer.records.put(ratings, id, rating, [id]);
      return { id, rating };
    }),
  command: {
    usage: "rate <id> <direction>",
    summary: "shift a memory's rank up or down",
    fields: { direction: z.enum(["up", "down"]) },
    flags: { useful: false },
    ...ON_A_MEMORY,
    prepare: (given) => ({ ...given, useful: given.direction === "up" }),
  },
  print: describeRating,
  tool: {
    title: "Rate a memory",
    idempotent: false,
    anyScope: true,
    reply: (rated) => [describeRating(rated)],
  },
});

export const addRule = operation({
  name: "rules-add",
  description: "Makes recall boost or hide the memories that meet all the conditions given.",
  input: z.strictObject({
    scope,
    effect: z.enum(["boost", "hide"]).check(z.describe("What happens to those memories.")),
    words: optional(name, "It holds all these words."),
    speaker: optional(name, "It was said by this speaker."),
    thread: optional(name, "It is in this thread."),
    kind: optional(name, "It is of this kind."),
    tag: optional(name, "It has this tag."),
  }),
  access: "write",
  async handle({ scope, effect, ...conditions }, { services }): Promise<Rule> {
    requireOne(conditions, "A rule needs at least one of words, speaker, thread, kind and tag.");
    return add(services, scope, "rules", { id: newId(), effect, ...conditions });
  },
  command: {
    usage: "rules add <effect>",
    summary: "add one",
    examples: ["bethink rules add boost --kind decision", 'bethink rules add hide --words "old stack"'],
    store: "create",
  },
  print: renderEntry,
});

export const addReminder = operation({
  name: "reminders-add",
  description:
    "Sets a reminder, which comes with every recall on its topic, or from its time on, until it is removed.",
  input: z.strictObject({
    scope,
    text: name.check(z.describe("What to be reminded of.")),
    topic: optional(name, "Words that a query must hold."),
    at: optional(time, "When it falls due."),
  }),
  access: "write",
  async handle({ scope, text, ...triggers }, { services }): Promise<Reminder> {
    requireOne(triggers, "A reminder needs a topic, or a time in at.");
    return add(services, scope, "reminders", { id: newId(), text, ...triggers });
  },
  command: {
    usage: "reminders add <text...>",
    summary: "add one",
    examples: ['bethink reminders add "Bump the schema version" --topic migration'],
    store: "create",
  },
  print: renderEntry,
});

export const listRules = lister("rules");
export const listReminders = lister("reminders");
export const removeRule = remover("rules");
export const removeReminder = remover("reminders");

function lister<Name extends Collection>(
  collection: Name,
): Operation<typeof scopeOnly, SteeringRecords[Name][]> {
  return operation({
    name: `${collection}-list`,
    description: `Lists a scope's ${collection}, oldest first.`,
    input: scopeOnly,
    access: "read",
    handle: ({ scope }, { services }) =>
      services.database.read(({ records }) => listRecords(records, scope, collection)),
    command: {
      usage: `${collection} list`,
      summary: `list the ${collection}`,
      isDefault: true,
      store: "empty",
    },
    print: (all) => all.map(renderEntry).join("\n") || `There are no ${collection}.`,
  });
}

function remover(collection: Collection): Operation<typeof scopeAndId, { id: string }> {
  return operation({
    name: `${collection}-remove`,
    description: `Removes one of a scope's ${collection}.`,
    input: scopeAndId,
    access: "write",
    async handle({ scope, id }, { services }) {
      if (
        await services.database.write([scope], ({ records }) =>
          records.delete(steeringCollection(scope, collection), id),
        )
      )
        return { id };
      throw new BethinkError(
        "not_found",
        `None of the ${collection} of ${JSON.stringify(scope)} has the id ${JSON.stringify(id)}.`,
      );
    },
    command: { usage: `${collection} remove <id>`, summary: "remove one", store: "empty" },
    print: ({ id }) => `Removed ${id}.`,
  });
}

function requireOne(conditions: object, problem: string): void {
  if (Object.values(conditions).every((value) => value === undefined)) {
    throw new BethinkError("invalid", problem);
  }
}

async function add<Value extends { id: string }>(
  services: Services,
  scope: string,
  collection: Collection,
  given: Value,
): Promise<Value> {
  const value = await redactFor(services, given);
  return services.database.write([scope], async ({ records }) => {
    if ((await listRecords(records, scope, collection)).length >= LIMITS.rules) {
      throw new BethinkError("invalid", `A scope has at most ${LIMITS.rules} ${collection}. Remove some.`);
    }
    await records.put(steeringCollection(scope, collection), value.id, value);
    return value;
  });
}

function describeRating({ rating }: { rating: number }): string {
  return `Its rating is now ${rating}.`;
}

function renderEntry({ id, ...fields }: { id: string }): string {
  return [id, ...Object.entries(fields).map(([field, value]) => `${field}: ${value}`)].join("  ");
}
