import * as z from "zod/mini";
import { BethinkError, messageOf } from "../../core/errors.ts";
import { parseTime } from "../../core/time.ts";
import { validate } from "../../core/validate.ts";
import { readJsonLinesFile } from "../../formats/files.ts";
import type { Watch } from "../../runs/run.ts";
import { memoryEvidence, textEvidence } from "./evidence.ts";
import { type Report, reportOf, type Settings } from "./report.ts";
import { type Recaller, recallAt } from "./retriever.ts";
import { selectQuestions } from "./select.ts";
import { runTrials, type Trial, type TrialResult } from "./trial.ts";

const EXAMPLE = '{"question": "Where does Ana live?", "expect": "Porto"}';

const Text = z.string().check(z.trim(), z.minLength(1));
const Label = z.union([Text, z.number()]);
const Labels = z.nullish(z.union([Label, z.array(Label)]));

const Row = z.object({
  question: Text,
  evidence: Labels,
  expect: Labels,
  id: z.nullish(Label),
  category: z.nullish(Label),
  now: z.nullish(z.string()),
});

/** Reads the whole file first, so that a bad row is reported before any time is spent. */
export async function readOwnQuestions(path: string): Promise<Trial[]> {
  const trials: Trial[] = [];
  for await (const { line, value } of readJsonLinesFile(path)) {
    const problem = `${path} line ${line} is not a question like ${EXAMPLE}`;
    const row = validate(Row, value, problem);
    try {
      trials.push(buildTrial(row, line));
    } catch (cause) {
      throw new BethinkError("invalid", `${path} line ${line}: ${messageOf(cause)}`, { cause });
    }
  }
  return trials;
}

/** Evaluates the questions against a scope's current memories, and writes nothing. */
export async function evaluateOwnQuestions(
  trials: Trial[],
  settings: Settings,
  { scope, onProgress, signal }: Watch & { scope: Recaller },
): Promise<Report> {
  const chosen = selectQuestions(trials, settings);
  const systems = { bethink: recallAt(settings.effort, scope) };
  const outcomes: TrialResult[] = [];
  for await (const outcome of runTrials(chosen, systems, settings.budgets, signal)) {
    outcomes.push(outcome);
    onProgress?.({ task: "Asking", done: outcomes.length, total: chosen.length, unit: "items" });
  }
  return reportOf("own questions", settings, outcomes);
}

function buildTrial(row: z.infer<typeof Row>, line: number): Trial {
  const evidence = [...toList(row.evidence).map(memoryEvidence), ...toList(row.expect).map(textEvidence)];
  if (evidence.length === 0) {
    throw new BethinkError(
      "invalid",
      'Say what should be found: "evidence" (ids or refs) or "expect" (words).',
    );
  }
  return {
    id: String(row.id ?? line),
    text: row.question,
    category: String(row.category ?? "uncategorised"),
    answer: toList(row.expect).join(", "),
    now: row.now ? parseTime(row.now) : undefined,
    evidence,
  };
}

function toList(labels: z.infer<typeof Labels>): string[] {
  return [...new Set([labels ?? []].flat().map(String))];
}
