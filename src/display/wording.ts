/** Phrases that people and models are both told. */
import type { Timestamp } from "../core/memory.ts";
import { counted, describeTokens } from "../core/text/phrases.ts";
import type { Lesson } from "../features/learn/lessons.ts";
import type { Redaction } from "../memory/redact.ts";
import type { Reminder } from "../recall/steering.ts";
import { CLEAR_MATCH, type RecallItem } from "../recall/types.ts";
import type { Usage } from "../store/journal.ts";

/** To the minute, on the speaker's own clock. */
export function minuteOf(at: Timestamp): string {
  return at.slice(0, 16).replace("T", " ");
}

export function redactionNotices(redacted: Redaction[]): string[] {
  const found = redacted.map(({ rule, count }) => (count === 1 ? rule : `${rule} (${count})`));
  return found.length > 0 ? [`Redacted before storage: ${found.join(", ")}.`] : [];
}

export function standingOf({ votes, helped, harmed, pinned, retiredAt }: Lesson): string {
  const states = [pinned && "pinned", retiredAt && "retired"].filter(Boolean);
  return [counted(votes, "vote"), `helped ${helped}`, `harmed ${harmed}`, ...states].join(", ");
}

/** Recall always gives its best, however poor, so its reader is told when that is all it is. */
export function doubtsAbout(items: Pick<RecallItem, "relevance">[]): string[] {
  const isDoubtful = items.length > 0 && items.every(({ relevance }) => relevance < CLEAR_MATCH);
  return isDoubtful ? ["Nothing clearly matches. These are only the closest memories."] : [];
}

export function reminderLines(reminders: Reminder[] = []): string[] {
  return reminders.map(({ id, text }) => `Reminder ${id}: ${JSON.stringify(text)}`);
}

export function describeUsage({
  calls,
  inputTokens,
  outputTokens,
  cost,
}: Pick<Usage, "calls" | "inputTokens" | "outputTokens" | "cost">): string {
  if (calls === 0) return "";
  return `${counted(calls, "call")}, ${describeTokens(inputTokens, outputTokens, cost)}`;
}
