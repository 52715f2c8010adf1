import type { Command } from "commander";
import type { AskOptions } from "../../../app/scope.ts";
import { renderAnswer } from "../../../features/memories/render.ts";
import { addBatchOption, addModelOptions, type ModelFlags, withRoles } from "../model-options.ts";
import { addFilters, addRecallOptions, examples, type Flags, scopesToRead, withTags } from "../options.ts";
import { clearStatus, harmless, notify } from "../terminal.ts";
import { textOf } from "../text-argument.ts";
import { withRun } from "../with-run.ts";

type AskFlags = ModelFlags<Flags<AskOptions>>;

export function addAsk(program: Command): void {
  const command = program
    .command("ask")
    .description("answer a question from memory, with citations")
    .argument("<question...>", "the question, or - to read it from stdin");
  addFilters(addBatchOption(addModelOptions(addRecallOptions(command))))
    .addHelpText(
      "after",
      examples(
        'bethink ask "when do we deploy?"',
        'bethink ask "why did we drop Redis?" --model ollama/llama3.2',
      ),
    )
    .action(ask);
}

async function ask(words: string[], flags: AskFlags, command: Command): Promise<void> {
  const question = await textOf(words, command);
  const ifMissing = flags.batchDir === undefined ? "empty" : "create";
  await withRun(command, { ifMissing }, async ({ store, scopes, watch, print }) => {
    let streamed = false;
    function onText(text: string): void {
      streamed = true;
      clearStatus();
      process.stdout.write(harmless(text));
    }
    const { scope, also } = scopesToRead(scopes(), flags.also);
    const options = { ...withRoles(withTags(flags)), also };
    const streaming = command.optsWithGlobals().json ? watch : { ...watch, onText };
    const answer = await store.scope(scope).ask(question, options, streaming);
    if (streamed) process.stdout.write("\n");
    await print(answer, (shown, wrap) =>
      renderAnswer(streamed ? { ...shown, answer: "" } : shown, wrap, scope),
    );
    notify(...answer.notices);
  });
}
