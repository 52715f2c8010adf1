import * as z from "zod/mini";
import { asData, DATA_NOTICE } from "../../core/prompt.ts";
import type { Chat } from "../../runs/chat.ts";
import { structured } from "../../runs/structured.ts";
import { retold } from "./attempts.ts";
import type { Comparison } from "./comparisons.ts";
import { MOST_PROPOSALS, type Proposal, type VotedLesson } from "./votes.ts";

/** The character budget that the attempts of one comparison share. */
const CHARACTERS = 9_000;

export const lessonText = z.string().check(z.trim(), z.minLength(1), z.maxLength(600));

const SYSTEM = `You keep a short list of lessons that an agent reads before each new task. You are shown the \
list and some of the agent's attempts. Propose at most ${MOST_PROPOSALS} operations, or none:
- add, with text: a lesson that the list lacks.
- edit, with id and text: make a lesson more exact or more general.
- agree, with id: these attempts bear the lesson out.
- remove, with id: these attempts contradict it, or another lesson says the same.
A lesson is one or two sentences that say what to do and when, and that will hold for other tasks. Keep the \
particulars of a rule that the attempts reveal, but leave out any one task's names and answer. ${DATA_NOTICE}`;

const QUESTIONS: Record<Comparison["kind"], string> = {
  contrast: "These attempts are at one task, and only the last succeeded. What made the difference?",
  successes:
    "These attempts succeeded, each at its own task. What do they have in common that is worth repeating?",
  unsolved: "These attempts are at one task, and none succeeded. Propose only what they show for certain.",
};

/** Asks a model how some attempts should change the lessons. The prompt numbers the lessons from 1. */
export async function propose(
  chat: Chat,
  key: string,
  { kind, attempts }: Comparison,
  { lessons, cap }: { lessons: Required<Pick<VotedLesson, "id" | "text">>[]; cap: number },
): Promise<Proposal[]> {
  const list = lessons.map(({ text }, place) => `${place + 1}. ${text.replace(/\s+/g, " ")}`);
  const prompt = [
    asData("lessons", list.join("\n") || "(none yet)"),
    ...attempts.map((attempt) =>
      asData("attempt", retold(attempt, Math.floor(CHARACTERS / attempts.length))),
    ),
    QUESTIONS[kind],
    ...(lessons.length >= cap ? ["The list is full: prefer remove and edit to add."] : []),
  ].join("\n\n");
  const { operations } = await structured(chat, key, {
    system: SYSTEM,
    prompt,
    schema: replyFor(lessons.length),
  });
  return operations.map((each) => (each.op === "add" ? each : { ...each, id: lessons[each.id - 1].id }));
}

function replyFor(lessons: number): z.ZodMiniObject & z.ZodMiniType<{ operations: Proposal<number>[] }> {
  const id = z.int().check(z.minimum(1), z.maximum(lessons));
  const add = z.object({ op: z.literal("add"), text: lessonText });
  const edit = z.object({ op: z.literal("edit"), id, text: lessonText });
  const vote = z.object({ op: z.enum(["agree", "remove"]), id });
  return z.object({ operations: listOf(lessons === 0 ? add : z.union([add, edit, vote]), MOST_PROPOSALS) });
}

/**
 * A list schema whose `maxItems` is only a hint. A server that enforces the schema stops a small model from
 * repeating itself without end. A longer list still parses, and the caller ignores the surplus.
 */
export function listOf<Item extends z.ZodMiniType>(item: Item, most: number): z.ZodMiniArray<Item> {
  return z.array(item).check(z.meta({ maxItems: most }));
}
