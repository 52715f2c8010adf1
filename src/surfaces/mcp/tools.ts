import * as z from "zod/mini";
import { inputSchemaOf, type JsonSchema } from "../../core/json-schema.ts";
import { PERSONAL } from "../../core/memory.ts";
import { checkpoint, restore } from "../../features/capture/operations.ts";
import { profile } from "../../features/consolidate/operations.ts";
import {
  advise,
  listLessons,
  recordAttempt,
  reportOutcome,
} from "../../features/learn/operations/lessons.ts";
import { adviceReply, attemptReply, lessonsReply } from "../../features/learn/replies.ts";
import { history, list, recall } from "../../features/memories/operations/read.ts";
import { remember, retire, unretire } from "../../features/memories/operations/write.ts";
import {
  briefReply,
  checkpointReply,
  factsReply,
  historyReply,
  hitsReply,
  listReply,
  pageReply,
  type Reply,
  receiptReply,
  recollectionReply,
  retirementReply,
} from "../../features/memories/replies.ts";
import { rate } from "../../features/steering/operations.ts";
import { brief } from "../../features/unasked/operations/prompts.ts";
import { getWikiPage, searchWiki } from "../../features/wiki/operations/index.ts";
import { name, optional } from "../../operations/fields.ts";
import { inScopeOfId } from "../../operations/in-scopes.ts";
import type { Call, InputOf, Operation } from "../../operations/operation.ts";
import type { Scopes } from "../../services/default-scope.ts";
import { staleNotices, tieTo } from "../../services/tied-files.ts";

const RECALL_DEFAULTS = { budget: 2_000, limit: 15 };
const PAGE = 20;
const WIKI_LINES = 200;

/** The server binds the scopes. The rest are for programs, and would only lengthen every prompt. */
const WITHHELD = new Set([
  "scope",
  "also",
  "now",
  "explain",
  "metadata",
  "ref",
  "sources",
  "turns",
  "summarise",
  "vault",
  "byAgent",
  "startedAt",
  "characters",
  "ids",
]);

/** An operation as a model sees it. */
export interface Tool {
  operation: Operation;
  input: z.ZodMiniObject;
  schema: JsonSchema;
  run(input: Record<string, unknown>, call: Call): Promise<Reply>;
}

/** How a tool differs from its operation. */
interface Fitting<Input = never> {
  fields?: Record<string, z.ZodMiniType>;
  run(input: Input & { personal?: boolean; file?: string }, call: Call): Promise<Reply>;
}

export function toolsFor(scopes: Scopes, root: string | undefined): Tool[] {
  return fittingsFor(scopes, root).map(([operation, { fields, run }]) => {
    return { operation, ...schemasOf(operation, fields), run } as Tool;
  });
}

const knownSchemas = new Map<string, Pick<Tool, "input" | "schema">>();

/** Over HTTP each request has tools of its own, and making these anew would be most of their cost. */
function schemasOf(operation: Operation, fields: Fitting["fields"] = {}): Pick<Tool, "input" | "schema"> {
  const key = [operation.name, ...Object.keys(fields)].join();
  const known = knownSchemas.get(key);
  if (known) return known;
  const offered = Object.entries(operation.input.shape).filter(([name]) => !WITHHELD.has(name));
  const input = z.strictObject({ ...Object.fromEntries(offered), ...fields });
  const made = { input, schema: inputSchemaOf(input) };
  knownSchemas.set(key, made);
  return made;
}

function fittingsFor(scopes: Scopes, root: string | undefined): [Operation, Fitting][] {
  const personalField = (description: string): Fitting["fields"] =>
    scopes.also.includes(PERSONAL) ? { personal: optional(z.boolean(), description) } : {};
  const reach = (personal = false): Scopes => (personal ? { scope: PERSONAL, also: [] } : scopes);
  const retiring = (operation: typeof retire): [Operation, Fitting] =>
    fit(operation, {
      run: ({ id }, call) =>
        inScopeOfId(scopes, (scope) => call(operation, { id, scope })).then(retirementReply),
    });

  return [
    fit(remember, {
      fields: {
        ...personalField("Set for what is about the user and holds in every project, not just this one."),
        ...(root && {
          file: optional(name, "A file of the project that it is about. It is flagged when that changes."),
        }),
      },
      run({ personal, file, ...input }, call) {
        const metadata = root && file ? tieTo(root, file) : undefined;
        return inScopeOfId(reach(personal), (scope) =>
          call(remember, { ...input, metadata, scope, byAgent: true }),
        ).then(receiptReply);
      },
    }),
    fit(recall, {
      fields: {
        limit: optional(
          recall.input.shape.limit,
          `At most this many: ${RECALL_DEFAULTS.limit}, or what fits a given budget.`,
        ),
        budget: optional(
          recall.input.shape.budget,
          `At most this many tokens of memories: ${RECALL_DEFAULTS.budget} by default.`,
        ),
      },
      async run(input, call) {
        const defaults = input.budget === undefined && RECALL_DEFAULTS;
        const found = await call(recall, { ...defaults, ...input, ...scopes });
        const notices = [...(root ? staleNotices(root, found.items) : []), ...found.notices];
        return recollectionReply({ ...found, notices }, scopes.scope);
      },
    }),
    fit(brief, { run: (input, call) => call(brief, { ...input, ...scopes }).then(briefReply) }),
    fit(list, {
      fields: {
        limit: optional(list.input.shape.limit, `At most this many: ${PAGE} by default.`),
        ...personalField("List the user's personal memories, in place of this project's."),
      },
      run: async ({ personal, limit = PAGE, ...input }, call) =>
        listReply(await call(list, { ...input, limit, scope: reach(personal).scope }), limit),
    }),
    fit(history, {
      run: ({ id }, call) => inScopeOfId(scopes, (scope) => call(history, { id, scope })).then(historyReply),
    }),
    fit(searchWiki, {
      run: (input, call) =>
        inScopeOfId(scopes, (scope) => call(searchWiki, { ...input, scope })).then(hitsReply),
    }),
    fit(getWikiPage, {
      run: ({ from = 1, to = from + WIKI_LINES - 1, page }, call) =>
        inScopeOfId(scopes, (scope) => call(getWikiPage, { page, from, to, scope })).then(pageReply),
    }),
    fit(rate, {
      async run(input, call) {
        const rated = await inScopeOfId(scopes, (scope) => call(rate, { ...input, scope }));
        return [`Its rating is now ${rated.rating}.`];
      },
    }),
    fit(profile, { run: (input, call) => call(profile, { ...input, scope: scopes.scope }).then(factsReply) }),
    fit(checkpoint, {
      async run(input, call) {
        const saved = await call(checkpoint, { ...input, scope: scopes.scope });
        return [saved ? `Saved checkpoint ${saved.id}.` : "There was nothing to save. Give a task."];
      },
    }),
    fit(restore, {
      run: (input, call) => call(restore, { ...input, scope: scopes.scope }).then(checkpointReply),
    }),
    retiring(retire),
    retiring(unretire),
    fit(advise, { run: (input, call) => call(advise, { ...input, scope: scopes.scope }).then(adviceReply) }),
    fit(recordAttempt, {
      run: (input, call) => call(recordAttempt, { ...input, scope: scopes.scope }).then(attemptReply),
    }),
    fit(reportOutcome, {
      run: (input, call) => call(reportOutcome, { ...input, scope: scopes.scope }).then(lessonsReply),
    }),
    fit(listLessons, {
      fields: { markdown: optional(z.boolean(), "Give them as a Markdown section for an AGENTS.md.") },
      run: async ({ markdown, retired }: { markdown?: boolean; retired?: true }, call) =>
        lessonsReply(await call(listLessons, { retired, scope: scopes.scope }), markdown),
    }),
  ];
}

function fit<Op extends Operation>(
  operation: Op,
  fitting: Fitting<Omit<InputOf<Op>, "scope">>,
): [Operation, Fitting] {
  return [operation, fitting];
}
