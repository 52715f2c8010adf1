import { Command } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import { addAgentCommands } from "./commands/agents.ts";
import { addAsk } from "./commands/ask.ts";
import { addBackup } from "./commands/backup.ts";
import { addCheck } from "./commands/check.ts";
import { addDemo } from "./commands/demo.ts";
import { addDoctor } from "./commands/doctor.ts";
import { addEval } from "./commands/eval.ts";
import { addExport } from "./commands/export.ts";
import { addFacts } from "./commands/facts.ts";
import { addForget } from "./commands/forget.ts";
import { addImport } from "./commands/import.ts";
import { addIndexVectors } from "./commands/index-vectors.ts";
import { addInstall } from "./commands/install.ts";
import { addKeys } from "./commands/keys.ts";
import { addLearn } from "./commands/learn/index.ts";
import { addList } from "./commands/list.ts";
import { addMcp } from "./commands/mcp.ts";
import { addNotes } from "./commands/notes.ts";
import { addPolicy } from "./commands/policy/index.ts";
import { addRecall } from "./commands/recall.ts";
import { addReembed } from "./commands/reembed.ts";
import { addRemember } from "./commands/remember.ts";
import { addRetire } from "./commands/retire.ts";
import { addRuns } from "./commands/runs.ts";
import { addServe } from "./commands/serve.ts";
import { addShow } from "./commands/show.ts";
import { addStatus } from "./commands/status.ts";
import { addSteering } from "./commands/steering.ts";
import { addUi } from "./commands/ui.ts";
import { addVerify } from "./commands/verify.ts";
import { addWiki } from "./commands/wiki/index.ts";
import { addWorker } from "./commands/worker.ts";
import { examples, nonEmpty } from "./options.ts";
import { harmless } from "./terminal.ts";

/** Every command is loaded for `--help`, so each imports what is heavy only once it runs. */
const COMMANDS = {
  "Start here:": [addDemo, addRemember, addRecall, addAsk, addMcp, addUi],
  "Look and change:": [addList, addShow, addNotes, addRetire, addForget, addSteering],
  "Coding agents:": [addInstall, addAgentCommands],
  "Build on it:": [addFacts, addWiki, addLearn, addPolicy],
  "The store:": [addImport, addExport, addBackup, addStatus, addCheck, addReembed, addRuns, addDoctor],
  "For teams:": [addServe, addKeys, addWorker, addIndexVectors],
  "Measure:": [addVerify, addEval],
};

/** Told which command is to run, it leaves out those that follow it. */
export function createProgram(wanted?: string): Command {
  const program = new Command("bethink")
    .description(manifest.description)
    .option("--store <path>", "the store's file or URL (default: in your data folder)", nonEmpty)
    .option("--scope <name>", "whose memories (default: this git repository, else personal)", nonEmpty)
    .option("--embedder <model>", 'a Hugging Face model, a folder, or "none"', nonEmpty)
    .option("--json", "print what the library returns")
    .version(manifest.version)
    .helpCommand(false)
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (message, write) => write(harmless(withHint(message))) })
    .showHelpAfterError("Add --help for usage and examples.")
    .exitOverride()
    .addHelpText(
      "after",
      examples(
        'bethink remember "We deploy on Tuesdays, never on Fridays"',
        'bethink recall "when can I ship?"',
        "bethink recall --help",
      ),
    );
  for (const [heading, commands] of Object.entries(COMMANDS)) {
    program.commandsGroup(heading);
    for (const add of commands) {
      add(program);
      if (program.commands.some((command) => command.name() === wanted)) return program;
    }
  }
  return program.commandsGroup("Help:").helpCommand(true);
}

function withHint(message: string): string {
  const mayBeText = message.includes("unknown option") && !message.includes("Did you mean");
  return mayBeText ? `${message}If it is text that begins with a dash, put -- before it.\n` : message;
}
