/** How memories look in a terminal. */
import type { WikiErasure } from "../../app/forget.ts";
import type { Memory } from "../../core/memory.ts";
import { columns } from "../../core/text/columns.ts";
import { counted, excerpt } from "../../core/text/phrases.ts";
import { minuteOf } from "../../display/wording.ts";
import type { ForgetReceipt } from "../../memory/forget.ts";
import type { Receipt } from "../../memory/remember.ts";
import type { Explanation, RecallItem } from "../../recall/types.ts";
import { paint, type Wrap } from "../../surfaces/cli/terminal.ts";
import type { Answer } from "../ask/ask.ts";

const INDENT = 4;
const EXCERPT = 400;
const MOST_SIGNALS = 6;

/** `home` is the scope that goes without saying. */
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

export function renderAnswer({ status, answer, citations }: Answer, wrap: Wrap, home = ""): string {
  const evidence = renderItems(citations, home, wrap);
  if (status === "quoted") return evidence;
  return [answer && wrap(answer), evidence && `\n${evidence}`].filter(Boolean).join("\n");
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

export function renderList(memories: Memory[], wrap: Wrap): string {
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
  { id, at, speaker, thread, tags, pinned }: RecallItem | Memory,
  notes: (string | false | undefined)[] = [],
): string {
  const details = [thread && `in ${thread}`, ...tags.map((tag) => `#${tag}`), pinned && "pinned", ...notes];
  return [
    paint("cyan", id),
    minuteOf(at),
    speaker && paint("bold", speaker),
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
      lines.push(`${paint("cyan", id)}  ${minuteOf(at)}`, wrap(excerpt(text.trim(), EXCERPT), INDENT));
    }
  }
  return lines.join("\n");
}

export function renderErasure(receipt: ForgetReceipt & WikiErasure, wrap: Wrap): string {
  const { withdrawn, remains = [] } = receipt;
  return [
    describeErasure(receipt, wrap),
    ...(withdrawn ? [`Withdrew ${counted(withdrawn, "sentence")} from the wiki.`] : []),
    ...remains.map(({ what, command }) => `${wrap(what)}\n${" ".repeat(INDENT)}${command}`),
  ].join("\n");
}

const TRACES: Record<ForgetReceipt["status"], string> = {
  erased: "The text is gone from the store's files.",
  pending: "The scrub of the store's files is pending, and finishes by itself.",
  deleted: "Postgres keeps traces in its files, its log and its backups until it reuses or drops them.",
};

function describeErasure({ status, versions, derived }: ForgetReceipt, wrap: Wrap): string {
  if (versions === 0) return "There was nothing to erase.";
  const what =
    counted(versions, "version") + (derived > 0 ? ` and ${counted(derived, "derived record")}` : "");
  return wrap(`Erased ${what}. ${TRACES[status]}`);
}

/** Labels and values in two columns. A row with no value is left out. */
export function renderFields(fields: Record<string, string | false | null | undefined>): string {
  const rows = Object.entries(fields).filter(([, value]) => value);
  const width = Math.max(...rows.map(([label]) => label.length));
  return rows.map(([label, value]) => `${paint("dim", label.padEnd(width))}  ${value}`).join("\n");
}

/** Rows under a heading, each column as wide as its widest cell. */
export function renderTable(heads: string[], rows: string[][]): string {
  const [head, ...lines] = columns([heads, ...rows]);
  return [paint("dim", head), ...lines].join("\n");
}
