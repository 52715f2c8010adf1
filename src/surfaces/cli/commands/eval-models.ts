/** The evaluations that call a chat model. */
import { type Command, Option } from "commander";
import type { evaluateAnswers } from "../../../features/eval/operations/answers.ts";
import type { Saved } from "../../../features/eval/saved.ts";
import type { DatasetName } from "../../../formats/datasets/index.ts";
import type { InputOf, Operation } from "../../../operations/operation.ts";
import type { RunInput } from "../../../services/chat-choice.ts";
import { addRunOptions, assignment, type ModelFlags, withRoles } from "../model-options.ts";
import { examples, itemCount, nonEmpty, repeatable, wholeNumber } from "../options.ts";
import { evaluationRenderer } from "../run-results.ts";
import { withRun } from "../with-run.ts";

type JudgeFlags = ModelFlags & { judge?: string };
type AnswerInput = InputOf<typeof evaluateAnswers>;

export type AnswerFlags = JudgeFlags & { budget?: number[]; set?: Record<string, unknown> };

export function addAnswerOptions(command: Command): Command {
  const baseline = new Option("--baseline <context>", "answer from nothing, BM25 or the whole conversation");
  command
    .optionsGroup("Answers, with a chat model:")
    .option("--top-k <count>", "retrieve at most this many memories", itemCount)
    .option("--context-k <count>", "show the model at most this many of them", itemCount)
    .option("--set <key=value>", "any option of recall, or its embedder or reranker", setting)
    .addOption(baseline.choices(["none", "bm25", "full"]))
    .option("--audit <file>", "leave out the questions whose gold this audit finds wrong", nonEmpty)
    .addOption(new Option("--f1-only", "call no judge").conflicts(["judge", "policy"]));
  return addJudgeOptions(command);
}

function addJudgeOptions(command: Command): Command {
  const policy = new Option("--policy <policy>", "how the judge grades (default: lenient)");
  return addRunOptions(
    command
      .option("--judge <provider/name>", "the judge (default: the same as --model)", nonEmpty)
      .addOption(policy.choices(["lenient", "strict"])),
  );
}

/** A value is read as JSON if it is that, so `pinned=true` and `speaker=Ana` both mean what they say. */
function setting(pair: string, earlier: Record<string, unknown> = {}): Record<string, unknown> {
  const [[key, value]] = Object.entries(assignment(pair));
  try {
    return { ...earlier, [key]: JSON.parse(value) };
  } catch {
    return { ...earlier, [key]: value };
  }
}

export function addEvalJudges(group: Command): void {
  const judge = group
    .command("judge")
    .description("a judge, on answers that are known to be wrong or right")
    .argument("<wrong...>", "JSON lists of {question, golden_answer, generated_answer}")
    .option("--correct <file>", "right answers, in the same form (default: the gold itself)", repeatable)
    .option("-n, --limit <count>", "a sample of this many from each file", wholeNumber(1))
    .addHelpText(
      "after",
      examples("bethink eval judge wrong-answers-*.json --model ollama/llama3.2 --policy strict"),
    )
    .action(async (wrong: string[], flags: JudgeFlags, command: Command) => {
      const { evaluateJudge } = await import("../../../features/eval/operations/judge.ts");
      await evaluate(command, evaluateJudge, (scope) => ({ ...withJudge(flags), wrong, scope }));
    });
  const rejudge = group
    .command("rejudge")
    .description("a report's answers again, by another judge or policy")
    .argument("<report>", "what an evaluation with --model wrote", nonEmpty)
    .addHelpText("after", examples("bethink eval rejudge report.json --policy strict --out strict.json"))
    .action(async (report: string, flags: JudgeFlags, command: Command) => {
      const { rejudgeAnswers } = await import("../../../features/eval/operations/judge.ts");
      await evaluate(command, rejudgeAnswers, (scope) => ({ ...withJudge(flags), report, scope }));
    });
  for (const command of [judge, rejudge])
    addJudgeOptions(command.option("--out <file>", "also write the report as JSON", nonEmpty));
}

/** Whether a flag or a setting names a model to answer with. */
export async function hasAnswerModel(flags: AnswerFlags): Promise<boolean> {
  const { choose } = await import("../../../services/chat-choice.ts");
  const { loadConfig } = await import("../../../services/config.ts");
  return choose("answer", [withJudge(flags), loadConfig()]) !== null;
}

export async function answerQuestions(path: string, flags: AnswerFlags, command: Command): Promise<void> {
  const { evaluateAnswers } = await import("../../../features/eval/operations/answers.ts");
  const [budget, ...others] = flags.budget ?? [];
  if (others.length > 0) command.error("error: with a chat model, --budget takes one size");
  // In the run's input, the embedder holds for a resume as well.
  const { embedder } = command.optsWithGlobals();
  const set = { ...(embedder && { embedder }), ...flags.set } as AnswerInput["set"];
  const dataset = command.name() as DatasetName;
  await evaluate(command, evaluateAnswers, (scope) => ({
    ...withJudge(flags),
    dataset,
    path,
    budget,
    set,
    scope,
  }));
}

function withJudge({ judge, ...flags }: JudgeFlags): RunInput {
  return withRoles(judge === undefined ? flags : { ...flags, role: { ...flags.role, judge } });
}

async function evaluate<Input extends Operation["input"]>(
  command: Command,
  operation: Operation<Input, Saved>,
  inputFor: (scope: string) => InputOf<Operation<Input>>,
): Promise<void> {
  await withRun(command, { ifMissing: "create" }, async ({ call, scopes, watch, print }) =>
    print(await call(operation, inputFor(scopes().scope), watch), await evaluationRenderer()),
  );
}
