import * as z from "zod/mini";
import { count, name, optional } from "../../../operations/fields.ts";
import { operation } from "../../../operations/operation.ts";
import { ask } from "../../ask/operations.ts";
import { renderAnswer } from "../../ask/render.ts";
import { recall } from "../../memories/operations/read.ts";
import type { WikiStatus } from "../reading/status.ts";
import {
  renderDraft,
  renderHeld,
  renderHits,
  renderInbox,
  renderLint,
  renderPages,
  renderSentences,
  renderSources,
  renderStatus,
} from "../render.ts";
import { hitsReply, pageReply } from "../replies.ts";
import { HELP, loadWiki, onVault, wikiFields, wikiOnly } from "./fields.ts";

const DEFAULT_HITS = 8;
const LINES_FOR_MODELS = 200;
const LINES = /^([1-9]\d*)([-:]([1-9]\d*)?)?$/;

const page = name.check(
  z.describe('The path of the page, such as "wiki/entities/Ada Lovelace.md", or its name.'),
);
const line = z.int().check(z.minimum(1));

export const searchWiki = operation({
  name: "wiki-search",
  description:
    "Finds passages of the wiki's pages and sources, best first, each with its place. Use it for what documents " +
    "say, and wiki-get to read on.",
  input: z.strictObject({
    ...wikiFields,
    query: recall.input.shape.query,
    limit: optional(count, `At most this many passages: ${DEFAULT_HITS} by default.`),
    effort: recall.input.shape.effort,
  }),
  access: "read",
  async handle({ query, limit = DEFAULT_HITS, effort = "normal", ...where }, context) {
    const { wiki, refreshIndex, requireAttached, searchVault } = await loadWiki(where, context);
    requireAttached(wiki);
    await refreshIndex(wiki);
    return searchVault(wiki, { query, limit, effort }, context.services.models.reranker);
  },
  command: onVault("search <query...>", "find passages of the pages and sources", HELP.read),
  print: renderHits,
  notices: ({ items, notices }) => [...notices, ...(items.length === 0 ? ["Nothing found."] : [])],
  tool: {
    title: "Search the wiki",
    listed: { fields: ["query"], when: "wiki" },
    idempotent: true,
    anyScope: true,
    reply: hitsReply,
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
  async handle(input, context) {
    const { wiki, getPage } = await loadWiki(input, context);
    return getPage(wiki, input.page, input);
  },
  command: {
    ...onVault("get <page>", "print a page", HELP.read),
    fields: {
      lines: optional(
        name.check(z.regex(LINES, "must be a line, or lines such as 10-40 or 10-")),
        "Only these lines, such as 10-40 or 10-.",
      ),
    },
    flags: { lines: "--lines <from-to>", from: false, to: false },
    run(input, { proceed }) {
      const [, from, dash, to] = LINES.exec(input.lines ?? "") ?? [];
      return proceed({
        ...input,
        from: Number(from) || undefined,
        to: Number(dash ? to : from) || undefined,
      });
    },
  },
  print: ({ text }) => text,
  notices: ({ notices }) => notices,
  tool: {
    title: "Read a wiki page",
    listed: { fields: ["page", "from"], when: "wiki" },
    idempotent: true,
    anyScope: true,
    prepare: ({ page, from = 1, to = from + LINES_FOR_MODELS - 1 }) => ({ page, from, to }),
    reply: pageReply,
  },
});

const { question, limit, budget, effort, model, roles, baseUrl, batchDir } = ask.input.shape;

export const askWiki = operation({
  name: "wiki-ask",
  description: "Answers a question from the wiki's pages and sources alone, as ask does from memory.",
  input: z.strictObject({ ...wikiFields, question, limit, budget, effort, model, roles, baseUrl, batchDir }),
  access: "read",
  async handle({ vault, ...input }, context) {
    const { wiki, refreshIndex, requireAttached, passagesOnly } = await loadWiki(
      { scope: input.scope, vault },
      context,
    );
    requireAttached(wiki);
    await refreshIndex(wiki);
    return ask.handle({ ...input, scope: wiki.scope, ...passagesOnly(wiki) }, context);
  },
  command: {
    ...onVault(
      "ask <question...>",
      "answer a question from the pages and sources, with citations",
      HELP.read,
    ),
    followsRun: true,
  },
  print: (answer, wrap) => renderAnswer(answer, wrap, answer.citations.at(0)?.scope),
  notices: ({ notices }) => notices,
});

export const wikiStatus = operation({
  name: "wiki-status",
  description: "Counts the wiki's pages and sources, and what waits for a compile or for a person.",
  input: wikiOnly,
  access: "read",
  async handle(input, context): Promise<WikiStatus> {
    const { wiki, readStatus } = await loadWiki(input, context);
    return { ...(await readStatus(wiki)), ...(!context.caller.local && { vault: null }) };
  },
  command: onVault("status", "what there is, and what waits", HELP.read),
  print: renderStatus,
});

export const wikiPages = operation({
  name: "wiki-pages",
  description: "Lists the wiki's pages.",
  input: wikiOnly,
  access: "read",
  async handle(input, context) {
    const { wiki, listPages } = await loadWiki(input, context);
    return listPages(wiki.vault);
  },
  command: onVault("pages", "list the pages", HELP.read),
  print: renderPages,
});

export const wikiGraph = operation({
  name: "wiki-graph",
  description: "Gives the wiki's pages and the links between them.",
  input: wikiOnly,
  access: "read",
  async handle(input, context) {
    const { wiki, linkGraph } = await loadWiki(input, context);
    return linkGraph(wiki.vault);
  },
});

export const wikiSentences = operation({
  name: "wiki-sentences",
  description: "Gives each sentence of a page with the spans of the sources that it cites.",
  input: z.strictObject({ ...wikiFields, page }),
  access: "read",
  async handle(input, context) {
    const { wiki, citedSentences } = await loadWiki(input, context);
    return citedSentences(wiki.vault, input.page);
  },
  command: onVault("sentences <page>", "a page's sentences, each with the passages that it cites", HELP.read),
  print: renderSentences,
});

export const wikiSources = operation({
  name: "wiki-sources",
  description: "Lists the wiki's sources, each with its origin, and whether it is pending, held or compiled.",
  input: wikiOnly,
  access: "read",
  async handle(input, context) {
    const { wiki, listSources } = await loadWiki(input, context);
    return listSources(wiki.vault);
  },
  command: onVault("sources", "list the sources", HELP.read),
  print: renderSources,
});

export const wikiInbox = operation({
  name: "wiki-inbox",
  description:
    "Lists the notes that wait for the wiki's owner: contradictions, doubts, proposals and held drafts.",
  input: wikiOnly,
  access: "read",
  async handle(input, context) {
    const { wiki, listInbox } = await loadWiki(input, context);
    return listInbox(wiki.vault);
  },
  command: { ...onVault("inbox list", "the notes"), isDefault: true },
  print: renderInbox,
});

export const wikiHeld = operation({
  name: "wiki-held",
  description: "Lists the drafts that could not be published.",
  input: wikiOnly,
  access: "read",
  async handle(input, context) {
    const { wiki, listHeld } = await loadWiki(input, context);
    return listHeld(wiki.vault);
  },
  command: { ...onVault("held list", "the held drafts"), isDefault: true },
  print: renderHeld,
});

export const showWikiHeld = operation({
  name: "wiki-held-show",
  description: "Gives one held draft, with its findings and its diff.",
  input: z.strictObject({ ...wikiFields, id: name.check(z.describe("The id of the draft.")) }),
  access: "read",
  async handle(input, context) {
    const { wiki, showHeld } = await loadWiki(input, context);
    return showHeld(wiki.vault, input.id);
  },
  command: onVault("held show <id>", "a draft's findings and diff"),
  print: renderDraft,
});

export const lintWiki = operation({
  name: "wiki-lint",
  description:
    "Checks every page's front matter, links, citations and quotations, and the index, and finds outdated sentences, credentials, orphans, duplicates and missing links.",
  input: z.strictObject({
    ...wikiFields,
    contradictions: optional(
      z.boolean(),
      "Also have the local verifier find pages that contradict each other.",
    ),
  }),
  access: "read",
  async handle(input, context) {
    const { wiki, lint } = await loadWiki(input, context);
    return lint(
      wiki,
      input.contradictions ? { entailer: context.services.models.entailer, watch: context } : undefined,
    );
  },
  command: onVault("lint", "check the whole vault", HELP.read),
  print: renderLint,
  exitStatus: ({ ok }) => !ok && "failed",
});
