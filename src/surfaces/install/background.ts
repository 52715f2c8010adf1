/**
 * Asks during `install` whether to turn on background consolidation. It is opt-in, because it costs money and
 * sends history to a model.
 */
import { existsSync, readFileSync } from "node:fs";
import { applyEdits, modify } from "jsonc-parser";
import { grouped } from "../../core/text/phrases.ts";
import { choose } from "../../services/chat-choice.ts";
import { loadConfig } from "../../services/config.ts";
import { replaceFile } from "./files.ts";

export interface Prompter {
  /** Absent when there is no terminal to ask on. */
  ask?: (question: string) => Promise<string>;
  notify(notice: string): void;
}

/** `wanted` is what a flag said, if one did. */
export async function offerBackground(wanted: boolean | undefined, { ask, notify }: Prompter): Promise<void> {
  const config = loadConfig();
  const model = choose("extractor", [config])?.name;
  const terms = `sends your history to ${model ?? "your chat model"}, and uses up to ${grouped(config.backgroundTokens)} tokens a day`;
  const isOpen = wanted === undefined && config.background === undefined;
  if (isOpen && !(model && ask)) {
    const first = model ? "" : ' First name one in the "model" setting.';
    notify(`Install with --background to have a chat model choose your notes. That ${terms}.${first}`);
    return;
  }
  const answer = isOpen
    ? /^y/i.test((await ask?.(`Have a model choose your notes in the background? It ${terms}. [y/N] `)) ?? "")
    : wanted;
  if (answer === undefined) return;
  const text = existsSync(config.file) ? readFileSync(config.file, "utf8") : "{}\n";
  const formattingOptions = { insertSpaces: true, tabSize: 2 };
  replaceFile(config.file, applyEdits(text, modify(text, ["background"], answer, { formattingOptions })));
  notify(
    `Background consolidation is ${answer ? `on: it ${terms}` : "off"}. The setting is in ${config.file}.`,
  );
}
