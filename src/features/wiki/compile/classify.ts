import * as z from "zod/mini";
import { asData, DATA_NOTICE } from "../../../core/prompt.ts";
import { ModelError } from "../../../models/chat/types.ts";
import type { Chat } from "../../../runs/chat.ts";
import { inParallel } from "../../../runs/steps.ts";
import { structured } from "../../../runs/structured.ts";
import { PART } from "../sources/passages.ts";
import type { VaultState } from "../vault/state.ts";
import { type Batch, type BatchSource, UNCLASSIFIED } from "./draft.ts";

const CLASSES = [
  "article",
  "paper",
  "documentation",
  "book",
  "conversation",
  "notes",
  "correction",
  "other",
] as const;
const TASK = `Say what kind of document this is, from its opening. ${DATA_NOTICE}`;
const OPENING = 1_500;

/** Only a source of several parts needs a class. The writer sees the whole of any other. */
export function needsClass(member: BatchSource, { sources }: VaultState): boolean {
  return member.class === UNCLASSIFIED && (sources.get(member.key)?.size ?? 0) > PART;
}

/** Has the model classify each source that needs it. A source stays unclassified if the model fails. */
export async function classify(chat: Chat, vaultState: VaultState, batches: Batch[]): Promise<Batch[]> {
  const members = batches
    .filter(({ isKept, task }) => !isKept && task !== "fix")
    .flatMap((batch) => batch.members)
    .filter((member) => needsClass(member, vaultState));
  const found = await inParallel(chat.steps, members, async (member) => {
    const key = `class/${member.key}/${member.hash}`;
    return [
      member,
      await chat.steps.step(key, () => classifySource(chat, `${key}/ask`, vaultState, member)),
    ] as const;
  });
  const classes = new Map(found);
  return batches.map((batch) => ({
    ...batch,
    members: batch.members.map((member) => ({ ...member, class: classes.get(member) ?? member.class })),
  }));
}

async function classifySource(
  chat: Chat,
  key: string,
  vaultState: VaultState,
  member: BatchSource,
): Promise<string> {
  const source = vaultState.sourceNamed(member.key);
  const text = (await vaultState.passagesOf(source)).map((passage) => passage.text).join("\n\n");
  const prompt = asData("source", text.slice(0, OPENING).toWellFormed(), {
    title: source.title,
    format: source.format,
  });
  try {
    return (
      await structured(chat, key, { system: TASK, prompt, schema: z.object({ class: z.enum(CLASSES) }) })
    ).class;
  } catch (error) {
    if (error instanceof ModelError) return UNCLASSIFIED;
    throw error;
  }
}
