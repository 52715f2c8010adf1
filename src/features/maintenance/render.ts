import { paint } from "../../display/terminal.ts";
import type { CheckReport } from "../../memory/check.ts";
import type { Diagnosis } from "./doctor.ts";

const COLOURS = { ok: "green", note: "yellow", fault: "red" } as const;

export function renderDiagnosis({ findings }: Diagnosis): string {
  const width = Math.max(...findings.map(({ subject }) => subject.length));
  return findings
    .map(
      ({ state, subject, detail }) =>
        `${paint(COLOURS[state], state.padEnd(5))}  ${subject.padEnd(width)}  ${detail}`,
    )
    .join("\n");
}

export function renderCheck({ ok, problems, repaired, rebuilt }: CheckReport): string {
  return [
    ...repaired.map((fault) => `${paint("green", "repaired:")} ${fault}`),
    ...problems.map((fault) => `${paint("red", "problem:")} ${fault}`),
    ...(rebuilt ? ["The indexes were rebuilt."] : []),
    ok
      ? "The store is sound."
      : "The store is damaged beyond repair. Replace it with `bethink restore-backup FILE`, or import an export into a new store.",
  ].join("\n");
}
