import type { Command } from "commander";
import { counted } from "../../../core/text/phrases.ts";
import { interruptibly } from "../exit.ts";
import { examples, nonEmpty, repeatable } from "../options.ts";
import { notify } from "../terminal.ts";
import { withStore } from "../with-store.ts";

interface CheckpointFlags {
  thread?: string;
  task?: string;
  decision?: string[];
  file?: string[];
  error?: string[];
  next?: string[];
  summarise: boolean;
}

export function addAgentCommands(program: Command): void {
  program
    .command("seed")
    .description("start this repository's memory from its README, docs and git log")
    .action(seed);
  program
    .command("checkpoint")
    .description("save where the work stands")
    .option("--thread <name>", "the conversation, whose captured turns fill in what you leave out", nonEmpty)
    .option("--task <text>", "what is being done", nonEmpty)
    .option("--decision <text>", "what was decided; repeat for more", repeatable)
    .option("--file <path>", "a file being worked on; repeat for more", repeatable)
    .option("--error <text>", "an open error; repeat for more", repeatable)
    .option("--next <text>", "a next step; repeat for more", repeatable)
    .option("--no-summarise", "quote the turns, even if a chat model is configured")
    .addHelpText(
      "after",
      examples('bethink checkpoint --task "Move to pnpm" --next "Update CI"', "bethink restore"),
    )
    .action(checkpoint);
  program
    .command("restore")
    .description("give the latest checkpoint")
    .option("--thread <name>", "the conversation", nonEmpty)
    .action(restore);
  program
    .command("hook")
    .description("what install has the agent run, with the event's JSON on stdin")
    .argument("[event]", "its name, such as UserPromptSubmit")
    // Wrong usage exits 2, which would block the user's prompt.
    .allowUnknownOption()
    .allowExcessArguments()
    .action(hook);
}

function seed(_flags: object, command: Command): Promise<void> {
  return interruptibly("Run it again to finish.", (signal) =>
    withStore(command, { ifMissing: "create", signal }, async ({ store, scopes, watch, print }) => {
      const { seedsOf } = await import("../../../features/capture/seed.ts");
      const { projectRoot } = await import("../../../services/tied-files.ts");
      const receipt = await store.scope(scopes().scope).import(seedsOf(projectRoot(".")), watch);
      await print(
        receipt,
        ({ stored, duplicates }) =>
          `Stored ${counted(stored, "memory", "memories")} from documents and commits; ${duplicates} already there.`,
      );
      notify(...receipt.notices);
    }),
  );
}

function checkpoint({ decision, file, error, ...flags }: CheckpointFlags, command: Command): Promise<void> {
  return withStore(command, { ifMissing: "create" }, async ({ store, scopes, print }) => {
    const saved = await store
      .scope(scopes().scope)
      .checkpoint({ ...flags, decisions: decision, files: file, errors: error });
    if (!saved)
      command.error(
        "error: there is nothing to save; give --task, or the --thread of a captured conversation",
      );
    await print(saved, ({ text }) => text);
  });
}

function restore(flags: { thread?: string }, command: Command): Promise<void> {
  return withStore(command, { ifMissing: "empty" }, async ({ store, scopes, print }) => {
    const saved = await store.scope(scopes().scope).restore(flags);
    await print(saved, (shown) => shown?.text ?? "");
    if (!saved) notify("There is no such checkpoint. `bethink list --kind checkpoint` shows this project's.");
  });
}

async function hook(event: string | undefined, _flags: object, command: Command): Promise<void> {
  const { store, scope } = command.optsWithGlobals();
  await (await import("../../hooks/hook.ts")).runHook(event ?? "", { store, scope });
}
