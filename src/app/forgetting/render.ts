import { counted, shellWord } from "../../core/text/phrases.ts";
import { INDENT, type Wrap } from "../../display/terminal.ts";
import { renderList } from "../../features/memories/render.ts";
import type { ForgetReceipt, Remainder } from "./receipt.ts";

const TRACES: Record<ForgetReceipt["status"], string> = {
  planned: "Nothing has been erased.",
  erased: "The text is gone from the store's files.",
  pending: "The scrub of the store's files is pending, and finishes by itself.",
  deleted: "Postgres keeps traces in its files, its log and its backups until it reuses or drops them.",
};

export function renderErasure(receipt: ForgetReceipt, wrap: Wrap, scope: string): string {
  const { memories = [], echoes, withdrawn, remains = [] } = receipt;
  const renderRemainder = ({ what, command }: Remainder): string =>
    `${wrap(what)}\n${" ".repeat(INDENT)}${command}`;
  const offer = {
    what: "To erase them too:",
    command: `bethink forget ${[...echoes.map(({ id }) => id), "--scope", scope].map(shellWord).join(" ")}`,
  };
  return [
    ...(memories.length > 0 ? [renderList(memories, wrap), ""] : []),
    describeErasure(receipt, wrap),
    ...(withdrawn ? [`Withdrew ${counted(withdrawn, "sentence")} from the wiki.`] : []),
    ...remains.map(renderRemainder),
    ...(echoes.length > 0
      ? [
          "",
          "These reply to it or repeat it, and stay:",
          renderList(echoes, wrap),
          "",
          renderRemainder(offer),
        ]
      : []),
  ].join("\n");
}

function describeErasure({ status, versions, derived }: ForgetReceipt, wrap: Wrap): string {
  if (versions === 0) return "There was nothing to erase.";
  const what =
    counted(versions, "version") + (derived > 0 ? ` and ${counted(derived, "derived record")}` : "");
  return wrap(`${status === "planned" ? "Would erase" : "Erased"} ${what}. ${TRACES[status]}`);
}
