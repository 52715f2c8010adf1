import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import * as z from "zod/mini";
import { BethinkError, messageOf } from "../../core/errors.ts";
import { parseTime } from "../../core/time.ts";
import { readJsonFile } from "../files.ts";
import { type Corpus, type Dataset, type Message, resolveEvidence } from "./dataset.ts";

const CHAT = "chat.json";
const QUESTIONS = "probing_questions.json";

/** The generator's bookkeeping at the end of a message: "->-> 1,1", at times "->-> 2,N/A" or "->-> 3,4)". */
const MARKER = /->-> *\d+,[^\n]{0,12}\s*$/;

const optionalText = z.nullish(z.string());

const Batch = z.object({
  batch_number: z.number(),
  time_anchor: optionalText,
  turns: z.array(
    z.array(z.object({ id: z.number(), role: z.string(), content: z.string(), time_anchor: optionalText })),
  ),
});

const Ids = z.array(z.union([z.number(), z.array(z.number())]));

const Probe = z.object({
  question: z.string(),
  source_chat_ids: z.nullish(z.union([Ids, z.record(z.string(), Ids)])),
  // Each category has its own name for the gold answer.
  answer: optionalText,
  ideal_answer: optionalText,
  ideal_summary: optionalText,
  expected_compliance: optionalText,
});

/** One corpus for each chat. `path` is a chat's folder, its `chat.json`, or a folder of chats. */
export async function readBeam(path: string): Promise<Dataset> {
  const corpora: Corpus[] = [];
  for (const folder of await chatFolders(path)) corpora.push(await readChat(folder));
  return { name: "beam", corpora };
}

async function chatFolders(path: string): Promise<string[]> {
  if (basename(path) === CHAT) return [dirname(path)];
  if (existsSync(join(path, CHAT))) return [path];
  const fix = `Give a folder that holds ${CHAT} and ${QUESTIONS}, or a folder of such folders.`;
  const names = await readdir(path).catch((cause: unknown) => {
    throw new BethinkError("not_found", `Cannot list ${path}: ${messageOf(cause)}. ${fix}`, { cause });
  });
  const folders = names
    .sort((a, b) => a.localeCompare(b, "en", { numeric: true }))
    .map((name) => join(path, name))
    .filter((folder) => existsSync(join(folder, CHAT)));
  if (folders.length === 0) throw new BethinkError("not_found", `${path} holds no BEAM chat. ${fix}`);
  return folders;
}

async function readChat(folder: string): Promise<Corpus> {
  const name = basename(resolve(folder));
  const batches = await readJsonFile(join(folder, CHAT), z.array(Batch), "a BEAM chat");
  const probes = await readJsonFile(
    join(folder, QUESTIONS),
    z.record(z.string(), z.array(Probe)),
    "a BEAM question file",
  );
  const messages = batches.flatMap(toMessages);
  const refs = new Set(messages.map(({ ref }) => ref));
  const questions = Object.entries(probes).flatMap(([category, list]) =>
    list.map((probe, index) => ({
      id: `${name}/${category}/${index}`,
      text: probe.question,
      category,
      evidence: resolveEvidence(
        Object.values(probe.source_chat_ids ?? [])
          .flat(2)
          .map(String),
        refs,
      ),
      answer: category === "abstention" ? null : goldAnswer(probe),
    })),
  );
  return { name, messages, now: messages.at(-1)?.at, questions };
}

function toMessages(batch: z.infer<typeof Batch>): Message[] {
  const turns = batch.turns.flat();
  const anchor = [batch, ...turns].find(({ time_anchor }) => time_anchor)?.time_anchor;
  const at = anchor ? parseTime(anchor) : undefined;
  return turns.map(({ id, role, content }) => ({
    ref: String(id),
    text: content.replace(MARKER, "").trimEnd(),
    speaker: role,
    thread: `batch_${batch.batch_number}`,
    at,
  }));
}

function goldAnswer(probe: z.infer<typeof Probe>): string {
  return probe.answer ?? probe.ideal_answer ?? probe.ideal_summary ?? probe.expected_compliance ?? "";
}
