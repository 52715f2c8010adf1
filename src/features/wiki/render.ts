/** How the wiki's results look in a terminal. */

import { counted, excerpt, grouped } from "../../core/text/phrases.ts";
import type { Wrap } from "../../display/terminal.ts";
import { INDENT, paint, renderFields, renderTable } from "../../display/terminal.ts";
import { describeUsage } from "../../display/wording.ts";
import type { BatchResult } from "./compile/batch.ts";
import type { Compiled } from "./compile/compile.ts";
import type { Finding } from "./gates/finding.ts";
import type * as wiki from "./index.ts";
import type { WikiStatus } from "./reading/status.ts";
import { labelHit } from "./replies.ts";

type Result<Name extends Exclude<keyof typeof wiki, "WIKI" | "quotingWriter">> = Awaited<
  ReturnType<(typeof wiki)[Name]>
>;

const EXCERPT = 400;

export function renderAdded({ sources }: Result<"addSources">): string {
  const said = { added: "Added", updated: "Updated", duplicate: "Already there:" };
  const lines = sources.map(({ status, name, raw, withdrawn }) => {
    const loss = withdrawn > 0 ? `, and withdrew ${counted(withdrawn, "sentence")}` : "";
    return `${said[status]} ${paint("bold", name)} ${paint("dim", `(${raw})`)}${loss}`;
  });
  return lines.join("\n");
}

export function renderCompiled({ batches, refused, usage, notices }: Compiled, wrap: Wrap): string {
  const { calls, inputTokens, outputTokens, cost } = usage;
  const lines = [
    ...batches.map(describeOutcome),
    ...refused.map(({ reason }) => paint("yellow", `Refused: ${reason}`)),
    ...(batches.length === 0 ? ["Nothing is pending."] : []),
    ...(calls > 0 ? [`${describeUsage({ calls, inputTokens, outputTokens, cost })}.`] : []),
    ...notices,
  ];
  return wrap(lines.join("\n"));
}

function describeOutcome(outcome: BatchResult): string {
  const { batch, status, sources, pages, sentences, contradictions, reason } = outcome;
  const names = paint("bold", sources.join(", "));
  if (status === "failed") return `${paint("red", "Failed")} ${names}, still pending. ${reason}`;
  if (status === "held")
    return `${paint("yellow", "Held")} ${names}. ${reason} See: bethink wiki held show ${batch}`;
  if (pages.length === 0) return `Read ${names}, and changed no page. ${reason}`;
  const disputed = contradictions
    ? ` ${counted(contradictions, "contradiction")}: see bethink wiki inbox`
    : "";
  return `${paint("green", "Published")} ${names}: ${counted(sentences, "sentence")} on ${counted(pages.length, "page")}.${disputed}`;
}

export function renderEstimate(
  { sources, batches, calls, inputTokens, outputTokens, cost, refused }: Result<"estimate">,
  wrap: Wrap,
): string {
  const usage =
    calls > 0
      ? `About ${describeUsage({ calls, inputTokens, outputTokens, cost })}. Repairs come on top.`
      : "No chat model would be called.";
  const plan = `${counted(sources.length, "source")} in ${counted(batches, "batch", "batches")}. ${usage}`;
  return wrap(
    [batches > 0 ? plan : "Nothing is pending.", ...refused.map(({ reason }) => `Refused: ${reason}`)].join(
      "\n",
    ),
  );
}

export function renderHits({ items }: Result<"searchVault">, wrap: Wrap): string {
  const entries = items.map((hit) => {
    const { page, text } = hit;
    const place = `${paint("cyan", page)}  ${paint("dim", labelHit(hit).join("  "))}`;
    return `${place}\n${wrap(text, INDENT)}`;
  });
  return entries.join("\n\n");
}

export function renderSentences({ sentences }: Result<"citedSentences">, wrap: Wrap): string {
  const entries = sentences.map(({ line, text, evidence }) => {
    const grounds = evidence.map(
      ({ source, label, text }) => `${[source, label].filter(Boolean).join(", ")}: ${text}`,
    );
    return `${wrap(`${paint("cyan", `${line}:`)} ${text}`)}\n${paint("dim", wrap(grounds.join("\n") || "It cites nothing.", INDENT))}`;
  });
  return entries.join("\n\n");
}

export function renderPages(pages: Result<"listPages">): string {
  if (pages.length === 0) return "There are no pages.";
  return renderTable(
    ["review", "page"],
    pages.map(({ page, review }) => [review ?? "", page]),
  );
}

export function renderSources(sources: Result<"listSources">): string {
  if (sources.length === 0) return "There are no sources.";
  return renderTable(
    ["key", "status", "name", "origin"],
    sources.map(({ key, status, name, origin }) => [key, status, excerpt(name, 50), origin]),
  );
}

export function renderStatus(status: WikiStatus): string {
  const waiting = (count: number, command: string): string | false =>
    count > 0 && `${grouped(count)}  ${paint("dim", `bethink wiki ${command}`)}`;
  return renderFields({
    vault: status.vault,
    pages: grouped(status.pages),
    sources: grouped(status.sources),
    pending: waiting(status.pending, "compile"),
    outdated: waiting(status.outdated, "compile"),
    quoted: waiting(status.quoted, "compile --redo --model PROVIDER/NAME"),
    held: waiting(status.held, "held"),
    inbox: waiting(status.inbox, "inbox"),
    findings: waiting(status.findings, "fix"),
    paused: status.paused && "yes",
    cooldown: status.cooldownUntil && `until ${status.cooldownUntil}`,
  });
}

export function renderLint({ pages, sentences, findings }: Result<"lint">, wrap: Wrap): string {
  const summary = `${counted(pages, "page")}, ${counted(sentences, "sentence")}: ${findings.length > 0 ? counted(findings.length, "finding") : "all is well"}.`;
  return [...findings.map((finding) => renderFinding(finding, wrap)), summary].join("\n");
}

export function renderHeld(drafts: Result<"listHeld">): string {
  if (drafts.length === 0) return "No draft is held.";
  const rows = drafts.map(({ id, status, sources, reason }) => [
    id,
    status,
    excerpt(sources.join(", "), 50),
    excerpt(reason, 80),
  ]);
  return renderTable(["draft", "status", "sources", "reason"], rows);
}

export function renderDraft(
  { id, status, branch, sources, reason, findings, diff }: Result<"showHeld">,
  wrap: Wrap,
): string {
  const fields = renderFields({ draft: id, status, branch, sources: sources.join(", "), reason });
  return [fields, findings.map((finding) => renderFinding(finding, wrap)).join("\n"), diff]
    .filter(Boolean)
    .join("\n\n");
}

function renderFinding(
  { severity, rule, message, page, line, sentence, evidence }: Finding,
  wrap: Wrap,
): string {
  const place = page ? `${paint("cyan", line ? `${page}:${line}` : page)}  ` : "";
  const details = [sentence, evidence && `Source: ${evidence}`].flatMap((text) =>
    text ? paint("dim", wrap(excerpt(text, EXCERPT), INDENT)) : [],
  );
  return [
    wrap(`${place}${paint(severity === "warning" ? "yellow" : "red", severity)} ${rule}: ${message}`),
    ...details,
  ].join("\n");
}

export function renderInbox(notes: Result<"listInbox">, wrap: Wrap): string {
  const entries = notes.map(
    ({ id, kind, text }) => `${paint("cyan", id)}  ${kind}\n${wrap(excerpt(text, EXCERPT), INDENT)}`,
  );
  return entries.join("\n\n") || "The inbox is empty.";
}

export function renderRemoved({
  key,
  name,
  withdrawn,
}: {
  key: string;
  name: string;
  withdrawn: number;
}): string {
  return `Removed ${name}, and withdrew ${counted(withdrawn, "sentence")}.\nGit's history keeps both. To erase that: bethink wiki purge ${key}`;
}

export function renderPurged({ key, removed, commits, remains }: Result<"purge">): string {
  const what = removed ? `the source ${key}` : `the earlier versions of the source ${key}`;
  const left = remains.length > 0 ? `\nThe old history is still in: ${remains.join(", ")}.` : "";
  return `Rewrote ${counted(commits, "commit")} without ${what}.${left}`;
}

export function renderUndone({ sources, pages }: Result<"undo">): string {
  return `Took back ${sources.join(", ")}, on ${counted(pages.length, "page")}.`;
}
