import * as z from "zod/mini";
import { noSuchMemory } from "../../../core/errors.ts";
import { LIMITS } from "../../../core/limits.ts";
import { localTimestamp } from "../../../core/time.ts";
import { search } from "../../../memory/search.ts";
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

const DEFAULT_LIMIT = 10;
/** When only a budget is given, it is the budget that should end the list. */
const LIMIT_UNDER_BUDGET = 200;
const DEFAULT_PAGE = 50;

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
    budget: optional(z.int().check(z.minimum(0)), "The context is at most this many tokens."),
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
  tool: { title: "Recall", idempotent: true },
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
});

const retired = optional(z.literal(true), "The retired memories, in place of the others.");

export const list = operation({
  name: "list",
  description:
    "Lists memories, newest first. Use it to see what is recent, pinned or tagged; to search, use recall.",
  input: z.strictObject({
    scope,
    limit: optional(howMany, `At most this many: ${DEFAULT_PAGE} by default.`),
    after: optional(name, "The id of the last memory of the page before."),
    retired,
    ...filters,
  }),
  access: "read",
  tool: { title: "List memories", idempotent: true },
  handle: ({ scope, limit = DEFAULT_PAGE, after, ...conditions }, { services }) =>
    services.database.read(async (reader) => {
      if (after !== undefined && !(await reader.get(scope, after))) throw noSuchMemory(scope, after);
      return reader.list(scope, filterOf(conditions), { limit, after });
    }),
});

export const count = operation({
  name: "count",
  description: "Counts the memories that recall can give: current, not retired and not expired.",
  input: z.strictObject({ scope, retired, ...filters }),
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
});

export const history = operation({
  name: "history",
  description: "Gives every version of a memory, whole, oldest first.",
  input: z.strictObject({ scope, id }),
  access: "read",
  tool: { title: "Show a memory and its history", idempotent: true },
  async handle({ scope, id }, { services }) {
    const versions = await services.database.read((reader) => reader.versions(scope, id));
    if (versions.length === 0) throw noSuchMemory(scope, id);
    return versions;
  },
});
