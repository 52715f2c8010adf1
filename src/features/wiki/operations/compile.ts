import * as z from "zod/mini";
import { name, optional, statement } from "../../../operations/fields.ts";
import { operation } from "../../../operations/operation.ts";
import { runFields } from "../../../services/chat-choice.ts";
import type * as compiling from "../compile/start-run.ts";
import { opened, wikiFields } from "./fields.ts";

const load = (): Promise<typeof compiling> => import("../compile/start-run.ts");

/** What every operation that writes and checks pages takes. */
export const gateFields = {
  ...wikiFields,
  review: optional(z.boolean(), "False switches Gate 2 off. Pages then say that they are unreviewed."),
  repairs: optional(
    z.int().check(z.minimum(0), z.maximum(10)),
    "How many repairs each gate allows: 2 by default.",
  ),
  ...runFields,
};

const selection = {
  sources: optional(z.array(name), "Only these sources, by name or key."),
  redo: optional(z.boolean(), "Also have the model rewrite what the quoting writer wrote."),
};

export const compileWiki = operation({
  name: "wiki-compile",
  description:
    "Writes the pending sources into the wiki, batch by batch, and publishes each batch that passes the gates. " +
    "With no chat model, the pages quote their sources.",
  input: z.strictObject({ ...gateFields, ...selection }),
  access: "write",
  handle: async (input, context) => (await load()).compileAsRun("wiki-compile", input, context, input),
});

export const estimateWiki = operation({
  name: "wiki-estimate",
  description: "Says what a compile would take in calls, tokens and cost. It changes nothing.",
  input: compileWiki.input,
  access: "read",
  handle: async (input, context) => (await load()).estimateCompile(input, context),
});

export const fixWiki = operation({
  name: "wiki-fix",
  description: "Has the writer attend to the minor findings that reviews have left, through the same gates.",
  input: z.strictObject(gateFields),
  access: "write",
  handle: async (input, context) => (await load()).compileAsRun("wiki-fix", input, context, { fix: true }),
});

export const retryInWiki = operation({
  name: "wiki-held-retry",
  description:
    "Sends a held draft through the gates again, as its branch has it now. After a conflict, or with no reviewer " +
    "to pass it, its sources are written anew.",
  input: z.strictObject({ ...gateFields, id: name.check(z.describe("The id of the draft.")) }),
  access: "write",
  async handle(input, context) {
    const { wiki, keptDraft } = await opened(input, context);
    if (context.resuming === undefined) await keptDraft(wiki.vault, input.id);
    return (await load()).compileAsRun("wiki-held-retry", input, context, { retry: input.id });
  },
});

export const correctWiki = operation({
  name: "wiki-feedback",
  description: "Keeps a correction as a source of its own, and writes it into the wiki through the gates.",
  input: z.strictObject({
    ...gateFields,
    text: statement.check(z.describe("What is right, in words that make sense on their own.")),
    page: optional(name, "The page that it corrects."),
  }),
  access: "write",
  async handle(input, context) {
    const { wiki, pageNamed, addSources, WIKI } = await opened(input, context);
    const about = input.page && pageNamed(await wiki.vault.working([WIKI]), input.page);
    // On a resume it is found to be there already.
    const { sources } = await addSources(
      wiki.vault,
      context.services.database,
      { feedback: { text: input.text, about } },
      context,
    );
    return (await load()).compileAsRun("wiki-feedback", input, context, {
      sources: sources.map(({ key }) => key),
    });
  },
});
