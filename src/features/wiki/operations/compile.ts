import * as z from "zod/mini";
import { redactionNotices } from "../../../display/wording.ts";
import { UsageError } from "../../../operations/command.ts";
import { name, optional, statement } from "../../../operations/fields.ts";
import { operation } from "../../../operations/operation.ts";
import type { Compiled } from "../compile/compile.ts";
import type * as compiling from "../compile/start-run.ts";
import { renderCompiled, renderEstimate } from "../render.ts";
import { gateFields, HELP, loadWiki, onVault } from "./fields.ts";
import { wikiStatus } from "./read.ts";

const load = (): Promise<typeof compiling> => import("../compile/start-run.ts");

const selection = {
  sources: optional(z.array(name), "Only these sources, by name or key."),
  redo: optional(z.boolean(), "Also have the model rewrite what the quoting writer wrote."),
};

const compileInput = z.strictObject({ ...gateFields, ...selection });

/** What the operations that publish batches have in common. */
const PUBLISHING = {
  access: "write",
  resumable: true,
  print: renderCompiled,
  exitStatus({ batches }: Compiled): "failed" | "paused" | false {
    const statuses = batches.map(({ status }) => status);
    return statuses.includes("failed") ? "failed" : statuses.includes("held") && "paused";
  },
} as const;

const flags = {
  review: {
    spelling: "--no-review",
    description: "switch Gate 2 off; pages then say that they are unreviewed",
  },
};

export const compileWiki = operation({
  name: "wiki-compile",
  description:
    "Writes the pending sources into the wiki, batch by batch, and publishes each batch that passes the gates. " +
    "With no chat model, the pages quote their sources.",
  input: compileInput,
  handle: async (input, context) => (await load()).compileAsRun("wiki-compile", input, context, input),
  ...PUBLISHING,
  command: {
    ...onVault(
      "compile [sources...]",
      "write the pending sources into pages, check them and publish them",
      HELP.build,
    ),
    examples: [
      "bethink wiki compile",
      "bethink wiki compile --model ollama/qwen3 --dry-run",
      "bethink wiki compile --redo --model ollama/qwen3 --role reviewer=ollama/llama3.3",
    ],
    fields: {
      dryRun: optional(z.boolean(), "Say what it would take, and change nothing."),
      watch: optional(z.boolean(), "Go on, and compile whatever is added or dropped in raw/."),
    },
    flags,
    async run(input, terminal) {
      if (input.dryRun) return terminal.perform(estimateWiki, input);
      if (!input.watch) return terminal.proceed(input);
      const { onEachChange } = await import("../compile/watch.ts");
      const { vault } = await terminal.call(wikiStatus, input);
      if (vault === null) throw new UsageError("--watch does not work through a server");
      return onEachChange(vault, terminal, async () =>
        terminal.print(await terminal.callOwn(input), renderCompiled),
      );
    },
  },
});

export const estimateWiki = operation({
  name: "wiki-estimate",
  description: "Says what a compile would take in calls, tokens and cost. It changes nothing.",
  input: compileInput,
  access: "read",
  handle: async (input, context) => (await load()).estimateCompile(input, context),
  print: renderEstimate,
});

export const fixWiki = operation({
  name: "wiki-fix",
  description: "Has the writer attend to the minor findings that reviews have left, through the same gates.",
  input: z.strictObject(gateFields),
  handle: async (input, context) => (await load()).compileAsRun("wiki-fix", input, context, { fix: true }),
  ...PUBLISHING,
  command: { ...onVault("fix", "attend to the minor findings that reviews have left", HELP.care), flags },
});

export const retryInWiki = operation({
  name: "wiki-held-retry",
  description:
    "Sends a held draft through the gates again, as its branch has it now, and with its own models unless " +
    "others are named. After a conflict that nobody has corrected, its sources are written anew.",
  input: z.strictObject({ ...gateFields, id: name.check(z.describe("The id of the draft.")) }),
  async handle(input, context) {
    const { wiki, keptDraft } = await loadWiki(input, context);
    if (context.resuming === undefined) await keptDraft(wiki.vault, input.id);
    return (await load()).compileAsRun("wiki-held-retry", input, context, { retry: input.id });
  },
  ...PUBLISHING,
  command: { ...onVault("held retry <id>", "send a draft through the gates again"), flags },
});

export const correctWiki = operation({
  name: "wiki-feedback",
  description: "Keeps a correction as a source of its own, and writes it into the wiki through the gates.",
  input: z.strictObject({
    ...gateFields,
    text: statement.check(z.describe("What is right, in words that make sense on their own.")),
    page: optional(name, "The page that it corrects."),
  }),
  async handle(given, context) {
    const { wiki, pageNamed, addSources, redactMarkdown, WIKI } = await loadWiki(given, context);
    // The run journals its input, so the text is redacted first.
    const { text, redacted } = wiki.vault.redacts
      ? await redactMarkdown(given.text)
      : { text: given.text, redacted: [] };
    const input = { ...given, text };
    const about = input.page && pageNamed(await wiki.vault.working([WIKI]), input.page);
    // On a resume the feedback is already a source, and is reported as a duplicate.
    const { sources } = await addSources(
      wiki.vault,
      context.services.database,
      { feedback: { text: input.text, about } },
      context,
    );
    const compiled = await (await load()).compileAsRun("wiki-feedback", input, context, {
      sources: sources.map(({ key }) => key),
    });
    return { ...compiled, notices: [...redactionNotices(redacted), ...compiled.notices] };
  },
  ...PUBLISHING,
  command: { ...onVault("feedback <text...>", "correct the wiki, through the gates", HELP.care), flags },
});
