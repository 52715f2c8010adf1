import * as z from "zod/mini";
import { LIMITS } from "../../core/limits.ts";
import { scope, text } from "../../operations/fields.ts";
import { operation } from "../../operations/operation.ts";
import { modelFields } from "../../services/chat-choice.ts";

export const texts = z.array(text).check(z.maxLength(LIMITS.ids));

export const compareTexts = operation({
  name: "context-similarity",
  description:
    "Says how close each text is to the closest of the criteria, as `filter_context` judges it: by cosine, or " +
    "with no embedder by shared words.",
  input: z.strictObject({ scope, criteria: texts.check(z.minLength(1)), texts }),
  access: "read",
  async handle({ criteria, texts }, { services }): Promise<number[]> {
    const { byMeaning, byWords } = await import("./similarity.ts");
    const embedder = await services.models.embedder?.();
    return (embedder ? byMeaning(embedder) : byWords)(criteria, texts);
  },
});

export const summariseText = operation({
  name: "context-summary",
  description:
    "Has the summariser shorten a conversation for `summarize_context`. With no chat model the summary is " +
    "empty, and the working context extracts one.",
  input: z.strictObject({
    scope,
    text: text.check(z.describe("The conversation.")),
    question: text.check(z.describe("What the summary must still answer.")),
    tokens: z.int().check(z.minimum(0), z.describe("The size to aim at.")),
    ...modelFields,
  }),
  access: "read",
  async handle(input, context): Promise<{ summary: string }> {
    const { withoutRun } = await import("../../operations/as-run.ts");
    const { summariseWith } = await import("./summary.ts");
    return withoutRun(context, input, async (_steps, chats) => {
      const chat = await chats.optional("summariser");
      return { summary: chat ? await summariseWith(chat, "summary", input.text, input) : "" };
    });
  },
});
