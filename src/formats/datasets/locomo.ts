import * as z from "zod/mini";
import { parseTime } from "../../core/time.ts";
import { validate } from "../../core/validate.ts";
import { readJsonFile } from "../files.ts";
import { type Corpus, type Dataset, type Message, resolveEvidence } from "./dataset.ts";

/** The data set numbers them from 1, in this order. */
export const LOCOMO_CATEGORIES = ["multi-hop", "temporal", "open-domain", "single-hop", "adversarial"];

const Sample = z.object({
  sample_id: z.string(),
  conversation: z.record(z.string(), z.unknown()),
  qa: z.array(
    z.object({
      question: z.string(),
      answer: z.nullish(z.union([z.string(), z.number()])),
      evidence: z.array(z.string()),
      category: z.literal([1, 2, 3, 4, 5]),
    }),
  ),
});

const Session = z.object({
  date: z.string(),
  turns: z.array(
    z.object({
      dia_id: z.string(),
      speaker: z.string(),
      text: z.string(),
      blip_caption: z.nullish(z.string()),
    }),
  ),
});

/** One corpus for each conversation. Only the turns are read: summaries and observations are annotations. */
export async function readLocomo(path: string): Promise<Dataset> {
  const samples = await readJsonFile(path, z.array(Sample), "a LoCoMo file");
  return { name: "locomo", corpora: samples.map((sample) => toCorpus(sample, path)) };
}

function toCorpus({ sample_id: name, conversation, qa }: z.infer<typeof Sample>, path: string): Corpus {
  const messages = Object.keys(conversation)
    .filter((key) => /^session_\d+$/.test(key))
    .sort((a, b) => a.localeCompare(b, "en", { numeric: true }))
    .flatMap((thread) => {
      const session = { date: conversation[`${thread}_date_time`], turns: conversation[thread] };
      return toMessages(
        validate(Session, session, `${thread} of ${name} in ${path} is not a LoCoMo session`),
        thread,
      );
    });
  const refs = new Set(messages.map(({ ref }) => ref));
  const questions = qa.map(({ question, answer, evidence, category }, index) => ({
    id: `${name}/${index}`,
    text: question,
    category: LOCOMO_CATEGORIES[category - 1],
    evidence: resolveEvidence(evidence.flatMap(turnIdsIn), refs),
    answer: category === 5 ? null : String(answer ?? ""),
  }));
  return { name, messages, now: messages.at(-1)?.at, questions };
}

function toMessages({ date, turns }: z.infer<typeof Session>, thread: string): Message[] {
  // A session's date is written like "1:56 pm on 8 May, 2023".
  const at = parseTime(date.split(" on ").reverse().join(" "));
  return turns.map(({ dia_id, speaker, text, blip_caption }) => ({
    ref: dia_id,
    text: blip_caption ? `${text} [image: ${blip_caption}]` : text,
    speaker,
    thread,
    at,
  }));
}

/** Citations come as "D8:6", but also as "D8:6; D9:17", "D:11:26" and "D30:05". */
function turnIdsIn(citation: string): string[] {
  return [...citation.matchAll(/D:?(\d+):(\d+)/g)].map(
    ([, session, turn]) => `D${Number(session)}:${Number(turn)}`,
  );
}
