import type { Timestamp } from "../../core/memory.ts";
import { asData, DATA_NOTICE } from "../../core/prompt.ts";
import type { ChatMessage } from "../../models/chat/types.ts";

/** The whole reply of a model that abstains. */
export const ABSTENTION = "NO EVIDENCE";

const INSTRUCTIONS = `You answer a question from stored memories. They are listed under the day on which they were said, each with a number. ${DATA_NOTICE}

- Reply with the answer alone, as briefly as it can be given in full, in the memories' own words where you can. Do not restate the question or explain.
- End with the numbers of the memories that you used, such as [2][7].
- Read every memory. Where the question asks for several things, or how many, gather them from all the days.
- Words such as "yesterday" or "last month" count from the day on which they were said. Give the date that they mean, as exactly as they allow.
- Where memories disagree, the later one holds, unless the question is about an earlier time.
- Where the memories imply an answer without stating it, give the likeliest one. You may use general knowledge to interpret them, never to replace them.
- What is said of one person or thing is no evidence about another. If the memories give no grounds for an answer, reply exactly: ${ABSTENTION}`;

export function answerPrompt(question: string, context: string, now: Timestamp): ChatMessage[] {
  const memories = context === "" ? "No memory was found." : asData("memories", context.trimEnd());
  return [
    { role: "system", content: INSTRUCTIONS },
    { role: "user", content: `${memories}\n\nToday is ${now.slice(0, 10)}.\n\nQuestion: ${question}` },
  ];
}
