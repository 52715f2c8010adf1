/** Starts a wiki compile as a run, with the models that it needs. */
import type * as z from "zod/mini";
import { canonical } from "../../../core/digest.ts";
import { BethinkError } from "../../../core/errors.ts";
import { asRun } from "../../../operations/as-run.ts";
import type { Context } from "../../../operations/operation.ts";
import { isHeld } from "../../../runs/lease.ts";
import { OWN_STEPS, readStep } from "../../../runs/run.ts";
import { choose, type Role } from "../../../services/chat-choice.ts";
import type { Database } from "../../../store/database.ts";
import { compile, estimate, modelWriter, openWiki, quotingWriter, searchPages } from "../index.ts";
import type { gateFields } from "../operations/fields.ts";
import type { WikiHit } from "../reading/search.ts";
import { redactRequests } from "../secrets/markdown.ts";
import type { Compiled } from "./compile.ts";
import type { Estimate } from "./estimate.ts";
import { keptDrafts } from "./kept.ts";
import type { Selection } from "./plan.ts";
import { modelForRetry } from "./retry.ts";
import { settleRuns, THE_VAULT } from "./waiting-runs.ts";

type Input = z.output<z.ZodMiniObject<typeof gateFields>>;

const DEFAULT_REPAIRS = 2;
const HITS_FOR_WRITER = 6;
const RECENT_RUNS = 20;

export async function compileAsRun(
  kind: string,
  given: Input,
  context: Context,
  selection: Selection,
): Promise<Compiled & { run: string }> {
  const { services } = context;
  const wiki = await openWiki(services, given.scope, given.vault);
  const input = { ...given, scope: wiki.scope };
  const resuming = context.resuming ?? (await findUnfinishedRun(services.database, kind, input));
  const findPages = async (query: string): Promise<WikiHit[]> =>
    (await searchPages(wiki, { query, limit: HITS_FOR_WRITER, effort: "fast" })).items;

  const drafts = selection.retry === undefined ? [] : await keptDrafts(wiki.vault);
  const retried = drafts.find(({ batch }) => batch.id === selection.retry);

  const job = { scope: wiki.scope, kind, input, outcome: outcomeOf };
  const compiling = asRun({ ...context, resuming }, job, async (run, chats) => {
    await run.requireSame(THE_VAULT, wiki.vault.id);
    const { classifier, writer, reviewer } = await chooseModels(input, selection, async (role) => {
      const chat = await (retried
        ? modelForRetry(services, chats, input, retried, role)
        : chats.optional(role));
      return chat && services.redacts ? redactRequests(chat) : chat;
    });
    const compiler = {
      run,
      writer: writer ? modelWriter(writer, findPages) : quotingWriter,
      reviewer,
      findPages,
      entailer: services.models.entailer,
      repairs: input.repairs ?? DEFAULT_REPAIRS,
    };
    return compile(wiki, compiler, { ...selection, classifier, skipsReview: input.review === false });
  });
  return compiling.finally(() => settleRuns(wiki));
}

function outcomeOf({ batches }: Compiled): "done" | "held" {
  return batches.some(({ status }) => status === "held") ? "held" : "done";
}

/** Estimates a compile. Only the models' names are needed, so it works without an API key. */
export async function estimateCompile(input: Input & Selection, { services }: Context): Promise<Estimate> {
  const { config, ownChoices } = services;
  const { vault } = await openWiki(services, input.scope, input.vault);
  const models = await chooseModels(input, input, async (role) => {
    const choice = choose(role, [input, ownChoices, config]);
    return choice ? { price: config.prices?.[choice.name] } : undefined;
  });
  return estimate(vault, input, models);
}

/** Chooses a model for each role. Without a writer model the pages only quote, so there is no reviewer. */
async function chooseModels<Model>(
  { review }: Input,
  { redo, fix }: Selection,
  chooseModel: (role: Role) => Promise<Model | undefined>,
): Promise<Record<"classifier" | "writer" | "reviewer", Model | undefined>> {
  const writer = await chooseModel("writer");
  if (!writer && (redo || fix)) {
    throw new BethinkError(
      "invalid",
      `${redo ? "A redo" : "A fix"} needs a chat model. Give one with --model PROVIDER/NAME.`,
    );
  }
  return {
    writer,
    classifier: writer && (await chooseModel("classifier")),
    reviewer: writer && review !== false ? await chooseModel("reviewer") : undefined,
  };
}

/**
 * Finds a run with the same input that was killed or is waiting for batch results. Repeating a call resumes
 * that run, so that no model reply is paid for twice.
 */
function findUnfinishedRun(database: Database, kind: string, input: Input): Promise<string | undefined> {
  return database.read(async ({ journal }) => {
    const runs = await journal.runs({ scopes: [input.scope], prefixes: [] }, { limit: RECENT_RUNS });
    const last = runs.find((run) => run.kind === kind);
    const unfinished = ["running", "interrupted", ...(input.batchDir ? ["waiting"] : [])];
    if (
      !last ||
      !unfinished.includes(last.status) ||
      isHeld(last.lease) ||
      (last.usage.calls === 0 && !input.batchDir)
    )
      return undefined;
    const earlier = await readStep(journal, last.id, OWN_STEPS.input);
    return canonical(earlier) === canonical(input) ? last.id : undefined;
  });
}
