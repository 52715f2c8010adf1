/** Messages shared by the terminal output and the replies to models. */

import type { Timestamp } from "../core/memory.ts";
import type { Progress } from "../core/progress.ts";
import { counted, describeTokens, grouped } from "../core/text/phrases.ts";
import type { Redaction } from "../memory/redact.ts";
import type { Reminder } from "../recall/types.ts";
import { CLEAR_MATCH, type RecallItem } from "../recall/types.ts";
import type { Usage } from "../store/journal.ts";

/** To the minute, on the speaker's own clock. */
export function formatMinute(at: Timestamp): string {
  return at.slice(0, 16).replace("T", " ");
}

export function redactionNotices(redacted: Redaction[]): string[] {
  const found = redacted.map(({ rule, count }) => (count === 1 ? rule : `${rule} (${count})`));
  return found.length > 0 ? [`Redacted before storage: ${found.join(", ")}.`] : [];
}

/** Warns when no item clearly matches, since recall returns its best items however poor they are. */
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

export function describeProgress({ task, done, total, unit, secondsLeft }: Progress): string {
  const amount = unit === "bytes" ? megabytes : grouped;
  const left = secondsLeft ? `, about ${roughly(secondsLeft)} left` : "";
  return `${task}: ${amount(done)}${total === undefined ? "" : ` of ${amount(total)}`}${left}`;
}

function roughly(seconds: number): string {
  if (seconds < 90) return `${seconds} s`;
  return seconds < 5_400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3_600).toFixed(1)} h`;
}

export function megabytes(bytes: number): string {
  return `${(bytes / 1e6).toFixed(1)} MB`;
}

/** What a command says after it has stored something. */
export function storageNotices({
  redacted,
  notices,
}: {
  redacted: Redaction[];
  notices: string[];
}): string[] {
  return [...redactionNotices(redacted), ...notices];
}
