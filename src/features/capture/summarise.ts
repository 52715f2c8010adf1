import * as z from "zod/mini";
import { asData, DATA_NOTICE } from "../../core/prompt.ts";
import type { Chat } from "../../runs/chat.ts";
import { unlessRefused } from "../../runs/refusals.ts";
import { structured } from "../../runs/structured.ts";
import type { WorkState } from "./checkpoint.ts";
import { clipped, type Turn } from "./quotes.ts";

/** With these, a prompt stays under about 10,000 tokens. */
const MOST_TURNS = 40;
const TURN_CHARACTERS = 1_000;

const INSTRUCTIONS = `You write down where a piece of work stands, for someone who must go on with it and has not seen the conversation. ${DATA_NOTICE}

- "task" is what the user wants done now, in a sentence.
- "decisions" are those that still hold, each with its reason if one was given, the newest first.
- "next" are the steps that were said to be left.
- Keep names, paths and commands exactly as written, and add nothing. A list may be empty.`;

const line = z.string().check(z.trim(), z.minLength(1));
const schema = z.object({ task: line, decisions: z.array(line), next: z.array(line) });

/**
 * Has a model say where a conversation stands, from its first turn and its latest. Those are given back as `read`.
 * Undefined if the model refuses.
 */
export async function summarise<Said extends Turn>(
  chat: Chat,
  turns: Said[],
): Promise<{ standing: WorkState; read: Said[] } | undefined> {
  const read = turns.filter((_, place) => place === 0 || place > turns.length - MOST_TURNS);
  const lines = read.map(({ speaker, text }) => clipped(`${speaker ?? "someone"}: ${text}`, TURN_CHARACTERS));
  const prompt = asData("conversation", lines.join("\n"));
  const outcome = await unlessRefused(chat.steps, "checkpoint", () =>
    structured(chat, "checkpoint", { system: INSTRUCTIONS, prompt, schema }),
  );
  return "value" in outcome ? { standing: outcome.value, read } : undefined;
}
