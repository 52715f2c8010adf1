/** How memories look in a terminal. */

import { type Memory, WIKI_SOURCE_KIND } from "../../core/memory.ts";
import { counted, excerpt } from "../../core/text/phrases.ts";
import { SOURCE_TEXT, type Titled, titleOf } from "../../core/titles.ts";
import type { Wrap } from "../../display/terminal.ts";
import { escapeControls, INDENT, paint, renderFields } from "../../display/terminal.ts";
import { formatMinute } from "../../display/wording.ts";
import type { Receipt } from "../../memory/remember.ts";
import type { Explanation, RecallItem } from "../../recall/types.ts";

type Listed = Pick<Memory, "id" | "at" | "speaker" | "thread" | "tags" | "pinned" | "text"> & Titled;

const EXCERPT = 400;
const MOST_SIGNALS = 6;

/** Items from the scope `home` are shown without their scope. */
export function renderItems(items: (RecallItem & { number?: number })[], home: string, wrap: Wrap): string {
  return items
    .map((item, index) => {
      const notes = [
        item.scope !== home && `from ${item.scope}`,
        item.span && "a passage",
        `relevance ${item.relevance.toFixed(2)}`,
      ];
      return [
        paint("bold", `[${item.number ?? index + 1}]`.padEnd(INDENT - 1)) + wrap(` ${citation(item, notes)}`),
        wrap(item.text.trim(), INDENT),
        ...renderOutdating(item, wrap),
        ...(item.explanation
          ? [paint("dim", wrap(renderExplanation(item.score, item.explanation), INDENT))]
          : []),
      ].join("\n");
    })
    .join("\n\n");
}

export function renderOutdating({ outdatedBy }: Pick<RecallItem, "outdatedBy">, wrap: Wrap): string[] {
  if (!outdatedBy) return [];
  const { id, at, text } = outdatedBy;
  return [paint("yellow", wrap(`Outdated on ${at.slice(0, 10)} by ${id}: ${text}`, INDENT))];
}

function renderExplanation(score: number, { signals, matched }: Explanation): string {
  const largest = signals.slice(0, MOST_SIGNALS);
  const rest = signals.slice(MOST_SIGNALS);
  const row = (amount: number, label: string): string => `${amount.toFixed(2).padStart(7)}  ${label}`;
  const restTotal = rest.reduce((sum, { contribution }) => sum + contribution, 0);
  const lines = [
    `score ${score.toFixed(2)}, matching ${matched.length > 0 ? matched.join(", ") : "no word of the query"}`,
    ...largest.map(({ name, contribution }) => row(contribution, name)),
    ...(rest.length > 0 ? [row(restTotal, counted(rest.length, "other signal"))] : []),
  ];
  return lines.join("\n");
}

export function renderList(memories: Listed[], wrap: Wrap): string {
  return memories
    .map((memory) => `${wrap(citation(memory))}\n${wrap(excerpt(memory.text.trim(), EXCERPT), INDENT)}`)
    .join("\n\n");
}

export function renderVersions(versions: Memory[], wrap: Wrap): string {
  return versions
    .map((version, index) => {
      const state = version.replacedBy ? "replaced" : version.retiredAt ? "retired" : "current";
      const heading = `${paint("bold", `v${index + 1}`.padEnd(INDENT - 1))} ${citation(version, [state])}`;
      return `${wrap(heading)}\n${wrap(version.text.trim(), INDENT)}`;
    })
    .join("\n\n");
}

/** Where a memory came from: its id, when, who and where. */
function citation(
  { id, at, speaker, thread, tags, pinned, kind, metadata }: Omit<Listed, "text">,
  notes: (string | false | undefined)[] = [],
): string {
  const details = [
    thread && `in ${thread}`,
    ...tags.map((tag) => `#${tag}`),
    pinned && "pinned",
    kind === WIKI_SOURCE_KIND && SOURCE_TEXT,
    ...notes,
  ];
  return [
    paint("cyan", id),
    formatMinute(at),
    ...[speaker, titleOf({ kind, metadata })].map((name) => name && paint("bold", name)),
    ...details.map((detail) => detail && paint("dim", detail)),
  ]
    .filter(Boolean)
    .join("  ")
    .replaceAll("\n", " ");
}

export function renderReceipt({ id, scope, status, replaced, related }: Receipt, wrap: Wrap): string {
  const outcome = status === "stored" ? paint("green", "Stored") : "Already known as";
  const lines = [`${outcome} ${paint("cyan", id)} in ${scope}${replaced ? `, replacing ${replaced}` : ""}.`];
  if (status === "stored" && related.length > 0) {
    lines.push("", paint("dim", "Close to it (if one is out of date, use --replaces or retire it):"));
    for (const { id, at, text } of related) {
      lines.push(`${paint("cyan", id)}  ${formatMinute(at)}`, wrap(excerpt(text.trim(), EXCERPT), INDENT));
    }
  }
  return lines.join("\n");
}

export function renderMemory(memory: Memory): string {
  const fields = renderFields({
    id: memory.id,
    scope: memory.scope,
    kind: memory.kind,
    speaker: memory.speaker,
    thread: memory.thread,
    ref: memory.ref,
    said: [...memory.saidBefore, memory.at].join(", "),
    stored: memory.storedAt,
    expires: memory.expires,
    retired: memory.retiredAt,
    replaces: memory.replaces,
    "replaced by": memory.replacedBy,
    pinned: memory.pinned && "yes",
    tags: memory.tags.join(", "),
    metadata: Object.keys(memory.metadata).length > 0 && escapeControls(JSON.stringify(memory.metadata)),
  });
  return `${fields}\n\n${memory.text}`;
}
