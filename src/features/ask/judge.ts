import * as z from "zod/mini";
import { asData, DATA_NOTICE } from "../../core/prompt.ts";
import type { Chat } from "../../runs/chat.ts";
import { structured } from "../../runs/structured.ts";

const POLICIES = {
  /** The rule of the judge behind most published figures for memory systems. */
  lenient: `Grade generously. The answer may be much longer than the gold, or worded quite differently: it is CORRECT as long as it touches on the same topic as the gold.
Where the gold is a time, the answer is CORRECT if it refers to the same date or period, in whatever format, relative wording included.`,
  strict: `The answer is CORRECT only if someone who read it would learn what the gold says, as far as the question asks for it.
- Wording, format and order do not matter. Nor does added detail, unless it contradicts the gold.
- It must be as specific as the gold. A broader category, a wider span of time, or a description that would fit other answers as well is INCORRECT, even if it is true.
- Names, numbers and dates must agree. A date and a relative wording agree if they mean the same time.
- Where the gold lists several things, each must be there. A reason or aside that the question does not ask for may be left out.
- An answer that offers alternatives without choosing, or declines to answer, is INCORRECT.`,
};

export type Policy = keyof typeof POLICIES;

export interface Judged {
  question: string;
  gold: string;
  answer: string;
}

export interface Judgement {
  correct: boolean;
  reason: string;
}

/** The reason comes first, so that the verdict can follow from it. */
const Reply = z.object({
  reason: z.string().check(z.describe("One sentence.")),
  verdict: z.enum(["CORRECT", "INCORRECT"]),
});

/** Has a model compare an answer with the gold. A reply that is no clear verdict is a `ModelError`. */
export async function judgeAnswer(
  chat: Chat,
  key: string,
  { question, gold, answer }: Judged,
  policy: Policy,
): Promise<Judgement> {
  const { verdict, reason } = await structured(chat, key, {
    system: `You grade an answer to a question against the gold answer, which is taken to be right. ${DATA_NOTICE}\n\n${POLICIES[policy]}`,
    prompt: [asData("question", question), asData("gold", gold), asData("answer", answer)].join("\n"),
    schema: Reply,
  });
  return { correct: verdict === "CORRECT", reason };
}
