import { counted } from "../core/text/phrases.ts";
import type { Wrap } from "../display/terminal.ts";
import { INDENT } from "../display/terminal.ts";
import type { ForgetReceipt } from "../memory/forget.ts";
import type { WikiErasure } from "./forget-with-wiki.ts";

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
