import * as z from "zod/mini";
import { localTimestamp } from "../../core/time.ts";
import { redactFor } from "../../memory/redact.ts";
import { HEADINGS } from "../../operations/command.ts";
import { optional, statement } from "../../operations/fields.ts";
import { operation } from "../../operations/operation.ts";
import type { Steps } from "../../runs/steps.ts";
import { modelFields, runFields } from "../../services/chat-choice.ts";
import type { Chats } from "../../services/chats.ts";
import { recall } from "../memories/operations/read.ts";
import type { Answer } from "./ask.ts";
import { renderAnswer } from "./render.ts";

const DEFAULT_BUDGET = 2000;

const { query: _query, explain: _explain, ...recallFields } = recall.input.shape;

export const ask = operation({
  name: "ask",
  description:
    "Answers a question briefly from memory alone, citing the memories used, or says that the evidence is " +
    "missing. With no chat model it quotes the best evidence.",
  input: z.strictObject({
    question: statement.check(z.describe("The question.")),
    ...recallFields,
    budget: optional(
      recallFields.budget,
      `The model reads at most this many tokens: ${DEFAULT_BUDGET} by default.`,
    ),
    ...modelFields,
    batchDir: runFields.batchDir,
  }),
  access: "read",
  async handle(given, context): Promise<Answer> {
    const { asRun, withoutRun } = await import("../../operations/as-run.ts");
    const { answerOrQuote } = await import("./ask.ts");
    // The question goes to a chat model, and into the journal if that is a batch.
    const input = { ...given, question: await redactFor(context.services, given.question) };
    const { scope, question, budget = DEFAULT_BUDGET } = input;

    async function answer(steps: Steps, chats: Chats): Promise<Answer> {
      const chat = await chats.optional("answer");
      const now = input.now ?? (await steps.step("now", () => localTimestamp(Date.now())));
      const found = await steps.step("recall", async () => {
        const recollection = await recall.handle({ ...input, query: question, budget, now }, context);
        await steps.restOn(recollection.items);
        return recollection;
      });
      return answerOrQuote(chat, { question, now }, found, context.onText);
    }

    // A run is journaled only for a batch model, whose reply comes later. Otherwise nothing is written.
    return input.batchDir === undefined
      ? withoutRun(context, input, answer)
      : asRun(context, { scope, kind: "ask", input }, answer);
  },
  resumable: true,
  command: {
    usage: "ask <question...>",
    summary: "answer a question from memory, with citations",
    heading: HEADINGS.start,
    examples: [
      'bethink ask "when do we deploy?"',
      'bethink ask "why did we drop Redis?" --model ollama/llama3.2',
    ],
    store: { for: ({ batchDir }) => (batchDir === undefined ? "empty" : "create") },
    streams: true,
  },
  print: (answer, wrap, { streamed, input }) =>
    renderAnswer(streamed ? { ...answer, answer: "" } : answer, wrap, input.scope),
  notices: ({ notices }) => notices,
});
