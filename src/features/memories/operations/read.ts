import * as z from "zod/mini";
import { noSuchMemory } from "../../../core/errors.ts";
import { LIMITS } from "../../../core/limits.ts";
import { localTimestamp } from "../../../core/time.ts";
import { doubtsAbout, reminderLines } from "../../../display/wording.ts";
import { search } from "../../../memory/search.ts";
import { HEADINGS } from "../../../operations/command.ts";
import {
  filterOf,
  filters,
  count as howMany,
  id,
  name,
  optional,
  scope,
  time,
} from "../../../operations/fields.ts";
import { operation } from "../../../operations/operation.ts";
import { projectRoot, staleNotices } from "../../../services/tied-files.ts";
import { renderItems, renderList, renderMemory, renderVersions } from "../render.ts";
import { historyReply, listReply, recollectionReply } from "../replies.ts";

const DEFAULT_LIMIT = 10;
/** The limit when only a budget is given. It is high so that the budget is what ends the list. */
const LIMIT_UNDER_BUDGET = 200;
const DEFAULT_PAGE = 50;

const FOR_MODELS = { budget: 2_000, limit: 15, page: 20 };

const tokens = z.int().check(z.minimum(0));

/** What the commands that take a memory's id have in common. */
export const ON_A_MEMORY = { heading: HEADINGS.change, store: "fail", anyScope: true } as const;

export const recall = operation({
  name: "recall",
  description:
    "Finds the memories that bear on a question, by keywords and by meaning, best first, each with its date and id. " +
    "Use it before you answer or act on anything that may have come up before.",
  input: z.strictObject({
    scope,
    query: z.string().check(z.describe("A question or a few words. Any string will do.")),
    also: optional(z.array(name).check(z.maxLength(LIMITS.scopes)), "Other scopes to read as well."),
    limit: optional(
      howMany,
      `At most this many items: ${DEFAULT_LIMIT} by default, or as many as fit a given budget.`,
    ),
    budget: optional(tokens, "The context is at most this many tokens."),
    effort: optional(
      z.enum(["fast", "normal", "deep"]),
      "fast uses keywords alone, normal (the default) adds meaning, and deep adds a slower, more exact reranking.",
    ),
    now: optional(time, 'What "last week", recency and expiry count from. The clock by default.'),
    minRelevance: optional(
      z.number().check(z.minimum(0), z.maximum(1)),
      "Leave out items whose relevance, from 0 to 1, is below this.",
    ),
    explain: optional(z.boolean(), "Say why each item ranked where it did."),
    ...filters,
  }),
  access: "read",
  handle(input, { services }) {
    const {
      scope,
      also = [],
      query,
      effort = "normal",
      now = localTimestamp(Date.now()),
      explain = false,
    } = input;
    const limit = input.limit ?? (input.budget === undefined ? DEFAULT_LIMIT : LIMIT_UNDER_BUDGET);
    const { budget = Number.POSITIVE_INFINITY, minRelevance } = input;
    const request = { query, limit, budget, effort, now, explain, minRelevance };
    const filter = filterOf(input, Date.parse(now));
    return search({ ...services, reranker: services.models.reranker }, [scope, ...also], filter, request);
  },
  command: {
    usage: "recall <query...>",
    summary: "find the memories that bear on a question",
    heading: HEADINGS.start,
    examples: [
      'bethink recall "why did we drop Redis?" --explain',
      "bethink recall getUserById --effort fast",
      'bethink recall "release plans" --speaker Ana --since 2026-05-01',
      'bethink recall "how do we deploy?" --budget 500 --context',
    ],
    fields: { context: optional(z.boolean(), "Print dated, cited text for a prompt.") },
    store: "empty",
  },
  print: ({ items, context }, wrap, { input }) =>
    "context" in input ? context.trimEnd() : renderItems(items, input.scope, wrap),
  notices: ({ items, reminders, notices }, { input: { scope, also = [], minRelevance } }) => [
    ...doubtsAbout(items),
    ...reminderLines(reminders),
    ...staleNotices(projectRoot("."), items),
    ...notices,
    ...(items.length > 0
      ? []
      : [minRelevance ? "Nothing clearly matches." : nothingIn("found", [scope, ...also])]),
  ],
  tool: {
    title: "Recall",
    listed: { fields: ["query", "limit", "since", "until"] },
    idempotent: true,
    fields: {
      limit: optional(howMany, `At most this many: ${FOR_MODELS.limit}, or what fits a given budget.`),
      budget: optional(tokens, `At most this many tokens of memories: ${FOR_MODELS.budget} by default.`),
    },
    prepare: (given) =>
      given.budget === undefined ? { limit: FOR_MODELS.limit, budget: FOR_MODELS.budget, ...given } : given,
    reply: (found, { scope, project }) =>
      recollectionReply(found, scope, project ? staleNotices(project, found.items) : []),
  },
});

const retired = optional(z.literal(true), "The retired memories, in place of the others.");
const expired = optional(z.literal(true), "The expired memories, in place of the others.");

export const list = operation({
  name: "list",
  description: "Lists memories, newest first. To search, use recall.",
  input: z.strictObject({
    scope,
    limit: optional(howMany, `At most this many: ${DEFAULT_PAGE} by default.`),
    after: optional(name, "The id of the last memory of the page before."),
    retired,
    expired,
    ...filters,
  }),
  access: "read",
  handle: ({ scope, limit = DEFAULT_PAGE, after, ...conditions }, { services }) =>
    services.database.read(async (reader) => {
      if (after !== undefined && !(await reader.get(scope, after))) throw noSuchMemory(scope, after);
      return reader.list(scope, filterOf(conditions), { limit, after });
    }),
  command: {
    usage: "list",
    summary: "list a scope's memories, newest first",
    heading: HEADINGS.change,
    examples: ["bethink list -n 5", "bethink list --scope personal --tag ops --json"],
    store: "empty",
  },
  print: renderList,
  notices(memories, { input: { scope, limit = DEFAULT_PAGE } }) {
    if (memories.length === 0) return [nothingIn("to list", [scope])];
    return memories.length === limit ? [`For the next page, add --after ${memories[limit - 1].id}`] : [];
  },
  tool: {
    title: "List memories",
    listed: { fields: ["limit", "after", "personal"] },
    idempotent: true,
    personal: "List the user's personal memories, in place of this project's.",
    fields: { limit: optional(howMany, `At most this many: ${FOR_MODELS.page} by default.`) },
    prepare: (given) => ({ limit: FOR_MODELS.page, ...given }),
    reply: (memories, { input }) => listReply(memories, input.limit),
  },
});

export const count = operation({
  name: "count",
  description: "Counts the memories that recall can give: current, not retired and not expired.",
  input: z.strictObject({ scope, retired, expired, ...filters }),
  access: "read",
  handle: ({ scope, ...conditions }, { services }) =>
    services.database.read((reader) => reader.count(scope, filterOf(conditions))),
});

export const show = operation({
  name: "show",
  description: "Gives one version of a memory, whole.",
  input: z.strictObject({ scope, id: name.check(z.describe("The id of the version.")) }),
  access: "read",
  async handle({ scope, id }, { services }) {
    const memory = await services.database.read((reader) => reader.get(scope, id));
    if (memory === undefined) throw noSuchMemory(scope, id);
    return memory;
  },
  command: { usage: "show <id>", summary: "show one memory whole, with all its fields", ...ON_A_MEMORY },
  print: renderMemory,
});

export const history = operation({
  name: "history",
  description: "Gives every version of a memory, whole, oldest first.",
  input: z.strictObject({ scope, id }),
  access: "read",
  async handle({ scope, id }, { services }) {
    const versions = await services.database.read((reader) => reader.versions(scope, id));
    if (versions.length === 0) throw noSuchMemory(scope, id);
    return versions;
  },
  command: { usage: "history <id>", summary: "show every version of a memory, oldest first", ...ON_A_MEMORY },
  print: renderVersions,
  tool: {
    title: "Show a memory and its history",
    listed: { fields: ["id"] },
    idempotent: true,
    anyScope: true,
    reply: historyReply,
  },
});

function nothingIn(what: string, scopes: string[]): string {
  return `Nothing ${what} in ${scopes.join(" or ")}. \`bethink status\` lists the scopes.`;
}
