import { counted, excerpt } from "../../core/text/phrases.ts";
import type { Style, Wrap } from "../../display/terminal.ts";
import { paint } from "../../display/terminal.ts";
import type { Verdict, Verification } from "./types.ts";

const COLOURS: Record<Verdict, Style> = { supported: "green", unsupported: "yellow", contradicted: "red" };

const INDENT = 14;

const EXCERPT = 300;

export function renderVerdicts(rows: (Verification & { claim: string })[], wrap: Wrap): string {
  const shown = rows.map(({ claim, verdict, reason, evidence }) =>
    [
      paint(COLOURS[verdict], verdict.padEnd(INDENT)) + wrap(claim, INDENT).trimStart(),
      wrap(reason, INDENT),
      ...evidence
        .slice(0, 3)
        .map(({ text }) => paint("dim", wrap(`> ${excerpt(text.replace(/\s+/g, " "), EXCERPT)}`, INDENT))),
    ].join("\n"),
  );
  const counts = Object.keys(COLOURS).map(
    (verdict) => `${rows.filter((row) => row.verdict === verdict).length} ${verdict}`,
  );
  return [...shown, `${counted(rows.length, "claim")}: ${counts.join(", ")}`].join("\n\n");
}
