import type { Command } from "commander";
import type { Compiled } from "../../../../features/wiki/compile/compile.ts";
import type { CompileOptions, Wiki } from "../../../../features/wiki/facade.ts";
import type { Watch } from "../../../../runs/run.ts";
import { EXIT } from "../../exit.ts";
import { addRunOptions, type ModelFlags, withRoles } from "../../model-options.ts";
import { examples, nonEmpty, wholeNumber } from "../../options.ts";
import type { Session } from "../../session.ts";
import { textOf } from "../../text-argument.ts";
import { withRun } from "../../with-run.ts";
import { storeFor, wikiOf, withWiki } from "./with-wiki.ts";

type GateFlags = ModelFlags<CompileOptions>;
type Compiling = (wiki: Wiki, watch: Watch) => Promise<Compiled>;

export function addCompile(wiki: Command): void {
  const command = wiki
    .command("compile")
    .description("write the pending sources into pages, check them and publish them")
    .argument("[source...]", "only these sources")
    .option("--dry-run", "say what it would take, and change nothing")
    .option("--redo", "also have the model rewrite the pages that were quoted without one")
    .option("--watch", "go on, and compile whatever is added or dropped in raw/");
  addGateOptions(command)
    .addHelpText(
      "after",
      examples(
        "bethink wiki compile",
        "bethink wiki compile --model ollama/qwen3 --dry-run",
        "bethink wiki compile --redo --model ollama/qwen3 --role reviewer=ollama/llama3.3",
      ),
    )
    .action(compile);
}

export function addCorrections(wiki: Command): void {
  const feedback = wiki
    .command("feedback")
    .description("correct the wiki, through the gates")
    .argument("<text...>", "what is right, or - to read it from stdin")
    .option("--page <page>", "the page that it corrects", nonEmpty);
  addGateOptions(feedback).action(async (words: string[], flags: GateFlags, command: Command) => {
    const text = await textOf(words, command);
    await asCompile(command, (wiki, watch) => wiki.feedback(text, withRoles(flags), watch));
  });
  addGateOptions(
    wiki.command("fix").description("attend to the minor findings that reviews have left"),
  ).action((flags: GateFlags, command: Command) =>
    asCompile(command, (wiki, watch) => wiki.fix(withRoles(flags), watch)),
  );

  const held = wiki
    .command("held")
    .description("list, show, retry or abandon drafts that were not published");
  const withId = (name: string, description: string): Command =>
    held.command(name).description(description).argument("<id>", "the draft", nonEmpty);
  held
    .command("list", { isDefault: true })
    .description("the held drafts")
    .action((_, command: Command) =>
      withWiki(
        command,
        (wiki) => wiki.held(),
        (render) => render.renderHeld,
      ),
    );
  withId("show", "a draft's findings and diff").action((id: string, _, command: Command) =>
    withWiki(
      command,
      (wiki) => wiki.draft(id),
      (render) => render.renderDraft,
    ),
  );
  addGateOptions(withId("retry", "send a draft through the gates again")).action(
    (id: string, flags: GateFlags, command: Command) =>
      asCompile(command, (wiki, watch) => wiki.retry(id, withRoles(flags), watch)),
  );
  withId("abandon", "delete a draft, whose sources are then pending").action(
    (id: string, _, command: Command) =>
      withWiki(
        command,
        (wiki) => wiki.abandon(id),
        () => () => `Abandoned ${id}. Its sources are pending.`,
      ),
  );
}

function addGateOptions(command: Command): Command {
  return addRunOptions(
    command
      .option("--no-review", "switch Gate 2 off; pages then say that they are unreviewed")
      .option("--repairs <count>", "how many repairs each gate allows (default: 2)", wholeNumber(0, 10)),
  );
}

function compile(
  sources: string[],
  { dryRun, watch: goesOn, ...flags }: GateFlags & { dryRun?: boolean; watch?: boolean },
  command: Command,
): Promise<void> {
  const options = { ...withRoles(flags), ...(sources.length > 0 && { sources }) };
  if (dryRun)
    return withWiki(
      command,
      (wiki) => wiki.estimate(options),
      (render) => render.renderEstimate,
    );
  const once: Compiling = (wiki, watch) => wiki.compile(options, watch);
  if (!goesOn) return asCompile(command, once);
  return withRun(command, storeFor(command), async (session) => {
    const { onEachChange } = await import("../../../../features/wiki/compile/watch.ts");
    await onEachChange(wikiOf(session, command), session.watch, () => report(session, command, once));
  });
}

function asCompile(command: Command, work: Compiling): Promise<void> {
  return withRun(command, storeFor(command), async (session) => {
    const statuses = (await report(session, command, work)).batches.map(({ status }) => status);
    if (statuses.includes("held")) process.exitCode = EXIT.paused;
    if (statuses.includes("failed")) process.exitCode = EXIT.failed;
  });
}

async function report(session: Session, command: Command, work: Compiling): Promise<Compiled> {
  const compiled = await work(wikiOf(session, command), session.watch);
  await session.print(compiled, (await import("../../../../features/wiki/render.ts")).renderCompiled);
  return compiled;
}
