import type { Timestamp } from "../../core/memory.ts";
import type { RecallItem, Recollection } from "../../recall/types.ts";
import type { Chat } from "../../runs/chat.ts";
import { answerFrom } from "./answer.ts";

const QUOTED = 3;
const NO_EVIDENCE = "The memories do not answer this.";

export interface Answer {
  /**
   * `answered`: by a model, with citations that name real evidence. `uncited`: by a model that cited none.
   * `abstained`: the evidence is missing. `quoted`: there is no chat model, so `answer` is the best evidence.
   */
  status: "answered" | "uncited" | "abstained" | "quoted";
  /** Each `[n]` in it is the citation with that number. */
  answer: string;
  citations: (RecallItem & { number: number })[];
  model: string | null;
  notices: string[];
}

/** Answers from what was recalled, or quotes it if there is no model. */
export async function answerOrQuote(
  chat: Chat | undefined,
  { question, now }: { question: string; now: Timestamp },
  { items, context, notices }: Recollection,
  onText?: (text: string) => void,
): Promise<Answer> {
  const abstention: Answer = {
    status: "abstained",
    answer: NO_EVIDENCE,
    citations: [],
    model: null,
    notices,
  };
  if (items.length === 0) return abstention;
  if (!chat) return quote(items.slice(0, QUOTED), notices);
  const generated = await answerFrom(
    chat,
    "answer",
    { question, context, entries: items.length, now },
    onText,
  );
  const { text, cited, invented, abstained } = generated;
  if (abstained) return { ...abstention, model: chat.name };
  const doubts = [
    ...(invented.length > 0
      ? [`Citations of memories that do not exist were removed: ${invented.join(", ")}.`]
      : []),
    ...(cited.length === 0 ? ["The model cited no memory, so nothing shows that this answer is right."] : []),
  ];
  return {
    status: cited.length > 0 ? "answered" : "uncited",
    answer: text,
    citations: cited.map((number) => ({ number, ...items[number - 1] })),
    model: chat.name,
    notices: [...notices, ...doubts],
  };
}

function quote(items: RecallItem[], notices: string[]): Answer {
  const citations = items.map((item, place) => ({ number: place + 1, ...item }));
  return {
    status: "quoted",
    answer: citations.map(({ number, text }) => `“${text.trim()}” [${number}]`).join("\n"),
    citations,
    model: null,
    notices: [
      ...notices,
      "There is no chat model, so this quotes the best evidence. --model gives an answer.",
    ],
  };
}
