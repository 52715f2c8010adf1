/** Memories as a model reads them. */

import type { Memory } from "../../core/memory.ts";
import { excerpt } from "../../core/text/phrases.ts";
import { withLabels } from "../../core/titles.ts";
import { AS_DATA, entry } from "../../display/replies.ts";
import { doubtsAbout, formatMinute, redactionNotices, reminderLines } from "../../display/wording.ts";
import type { Receipt } from "../../memory/remember.ts";
import type { Reply } from "../../operations/tool.ts";
import type { Recollection } from "../../recall/types.ts";

const SHORT = 400;
const LONG = 20_000;

export function recollectionReply(
  { context, ...found }: Recollection,
  home: string,
  warnings: string[],
): Reply {
  const ids = found.items.map(
    ({ id, scope }, index) => `[${index + 1}] ${id}${scope === home ? "" : ` (${scope})`}`,
  );
  const lines =
    ids.length > 0 ? [AS_DATA, context, `Ids, best first: ${ids.join(", ")}`] : ["Nothing found."];
  return [
    ...doubtsAbout(found.items),
    ...lines,
    ...reminderLines(found.reminders),
    ...warnings,
    ...found.notices,
  ];
}

export function receiptReply(receipt: Receipt): Reply {
  const { id, scope, status, replaced, related, redacted, notices } = receipt;
  const outcome = status === "stored" ? "Stored" : "Already known as";
  return [
    `${outcome} ${id} in ${scope}${replaced ? `, replacing ${replaced}` : ""}.`,
    ...redactionNotices(redacted),
    ...notices,
    ...(related.length > 0 ? [`Close to it; retire any that is now out of date. ${AS_DATA}`] : []),
    ...related.map(({ id, at, text }) => entry([id, formatMinute(at)], null, excerpt(text, SHORT))),
  ];
}

export function listReply(whole: Memory[], limit: number | undefined): Reply {
  const memories = cutTo(SHORT, whole);
  const lines = memories.length > 0 ? [AS_DATA, ...memories.map(memoryEntry)] : ["Nothing to list."];
  if (memories.length === limit) lines.push(`For the next page, set after to ${memories.at(-1)?.id}.`);
  return lines;
}

export function historyReply(whole: Memory[]): Reply {
  return [AS_DATA, ...cutTo(LONG, whole).map(memoryEntry)];
}

type Shown = Memory & { cutFrom?: number };

function cutTo(length: number, memories: Memory[]): Shown[] {
  return memories.map((memory) =>
    memory.text.length > length
      ? { ...memory, text: excerpt(memory.text, length), cutFrom: memory.text.length }
      : memory,
  );
}

function memoryEntry(memory: Shown): string {
  const { id, at, speaker, text, pinned, replacedBy, retiredAt, cutFrom } = memory;
  const states = [pinned && "pinned", replacedBy && "replaced", retiredAt && "retired"];
  return entry(
    [id, formatMinute(at), ...states, cutFrom && `cut from ${cutFrom} characters`],
    speaker,
    withLabels(memory, text),
  );
}
