import * as z from "zod/mini";
import { count, name, optional } from "../../../operations/fields.ts";
import { operation } from "../../../operations/operation.ts";
import { ask } from "../../ask/operations.ts";
import { recall } from "../../memories/operations/read.ts";
import type { WikiStatus } from "../reading/status.ts";
import { onWiki, opened, wikiFields } from "./fields.ts";

const DEFAULT_HITS = 8;

const page = name.check(
  z.describe('The path of the page, such as "wiki/entities/Ada Lovelace.md", or its name.'),
);
const line = z.int().check(z.minimum(1));

export const searchWiki = operation({
  name: "wiki-search",
  description:
    "Finds passages of the wiki's pages, best first, each with its page and lines. Use it for what documents " +
    "say, and wiki-get to read on.",
  input: z.strictObject({
    ...wikiFields,
    query: recall.input.shape.query,
    limit: optional(count, `At most this many passages: ${DEFAULT_HITS} by default.`),
    effort: recall.input.shape.effort,
  }),
  access: "read",
  tool: { title: "Search the wiki", idempotent: true },
  async handle({ query, limit = DEFAULT_HITS, effort = "normal", ...where }, context) {
    const { wiki, refreshIndex, searchPages } = await opened(where, context);
    await refreshIndex(wiki);
    return searchPages(wiki, { query, limit, effort }, context.services.models.reranker);
  },
});

export const getWikiPage = operation({
  name: "wiki-get",
  description:
    "Gives a page of the wiki, or some of its lines. index.md lists the pages, and text/ has their sources.",
  input: z.strictObject({
    ...wikiFields,
    page,
    from: optional(line, "The first line, counting from 1."),
    to: optional(line, "The last line."),
  }),
  access: "read",
  tool: { title: "Read a wiki page", idempotent: true },
  async handle(input, context) {
    const { wiki, getPage } = await opened(input, context);
    return getPage(wiki.vault, input.page, input);
  },
});

const { question, limit, budget, effort, model, roles, baseUrl, batchDir } = ask.input.shape;

export const askWiki = operation({
  name: "wiki-ask",
  description: "Answers a question from the wiki's pages alone, as ask does from memory.",
  input: z.strictObject({ ...wikiFields, question, limit, budget, effort, model, roles, baseUrl, batchDir }),
  access: "read",
  async handle({ vault, ...input }, context) {
    const { wiki, refreshIndex, passagesOnly } = await opened({ scope: input.scope, vault }, context);
    await refreshIndex(wiki);
    return ask.handle({ ...input, scope: wiki.scope, ...passagesOnly(wiki) }, context);
  },
});

export const wikiStatus = onWiki(
  "wiki-status",
  "read",
  "Counts the wiki's pages and sources, and what waits for a compile or for a person.",
  async ({ wiki, statusOf }, context): Promise<WikiStatus> => {
    return { ...(await statusOf(wiki)), ...(!context.caller.local && { vault: null }) };
  },
);

export const wikiPages = onWiki("wiki-pages", "read", "Lists the wiki's pages.", ({ wiki, listPages }) =>
  listPages(wiki.vault),
);

export const wikiGraph = onWiki(
  "wiki-graph",
  "read",
  "Gives the wiki's pages and the links between them.",
  ({ wiki, linkGraph }) => linkGraph(wiki.vault),
);

export const wikiSentences = operation({
  name: "wiki-sentences",
  description: "Gives each sentence of a page with the spans of the sources that it cites.",
  input: z.strictObject({ ...wikiFields, page }),
  access: "read",
  async handle(input, context) {
    const { wiki, citedSentences } = await opened(input, context);
    return citedSentences(wiki.vault, input.page);
  },
});

export const wikiSources = onWiki(
  "wiki-sources",
  "read",
  "Lists the wiki's sources, each with its origin, and whether it is pending, held or compiled.",
  ({ wiki, listSources }) => listSources(wiki.vault),
);

export const wikiInbox = onWiki(
  "wiki-inbox",
  "read",
  "Lists the notes that wait for the wiki's owner: contradictions, doubts, proposals and held drafts.",
  ({ wiki, listInbox }) => listInbox(wiki.vault),
);

export const wikiHeld = onWiki(
  "wiki-held",
  "read",
  "Lists the drafts that could not be published.",
  ({ wiki, listHeld }) => listHeld(wiki.vault),
);

export const showWikiHeld = operation({
  name: "wiki-held-show",
  description: "Gives one held draft, with its findings and its diff.",
  input: z.strictObject({ ...wikiFields, id: name.check(z.describe("The id of the draft.")) }),
  access: "read",
  async handle(input, context) {
    const { wiki, showHeld } = await opened(input, context);
    return showHeld(wiki.vault, input.id);
  },
});

export const lintWiki = onWiki(
  "wiki-lint",
  "read",
  "Checks every page's front matter, links, citations and quotations, and the index. It needs no model.",
  ({ wiki, lint }) => lint(wiki.vault),
);
