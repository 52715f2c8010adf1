import { type Command, Option } from "commander";
import type { Report } from "../../../features/eval/report.ts";
import type { DatasetName } from "../../../formats/datasets/index.ts";
import type { InputOf, Operation } from "../../../operations/operation.ts";
import type { Effort } from "../../../recall/types.ts";
import { EXIT, interruptibly } from "../exit.ts";
import { examples, nonEmpty, wholeNumber } from "../options.ts";
import type { Session } from "../session.ts";
import { withoutStore, withStore } from "../with-store.ts";
import {
  type AnswerFlags,
  addAnswerOptions,
  addEvalJudges,
  answerQuestions,
  hasAnswerModel,
} from "./eval-models.ts";
import { addEvalReports } from "./eval-reports.ts";
import { addEvalClaims } from "./verify.ts";

const DATASETS: Record<DatasetName, string> = {
  locomo: "long conversations between two people",
  beam: "long chats with an assistant: one chat's folder, or a folder of them",
  hotpotqa: "questions that need two paragraphs, all pooled in one scope",
  xquad: "paragraphs in one language, also by keywords alone and vectors alone",
};

const STOPPED = "Nothing was scored.";

interface EvalFlags {
  effort?: Effort;
  budget?: number[];
  conversations?: string[];
  categories?: string[];
  limit?: number;
  out?: string;
}

export function addEval(program: Command): void {
  const group = program
    .command("eval")
    .summary("measure recall and answers, on your own questions or a public data set")
    .description(
      "Measure whether recall finds the evidence for questions and, with a chat model, whether the answers are right. A data set never enters your memories.",
    )
    .addHelpText(
      "after",
      examples(
        "bethink eval questions.jsonl",
        "bethink eval locomo locomo10.json --model ollama/llama3.2 --out report.json",
        "bethink eval report report.json",
        "bethink eval beam chats/ --effort deep --budget 1000,2000,4000",
      ),
    );

  addChoices(group.command("questions", { isDefault: true }))
    .description("your own questions, on your own store")
    .argument(
      "<file>",
      'JSON Lines of "question", with "evidence" (ids or refs) or "expect" (words)',
      nonEmpty,
    )
    .addHelpText(
      "after",
      examples(
        `echo '{"question": "When do we deploy?", "expect": "Tuesdays"}' > questions.jsonl`,
        "bethink eval questions.jsonl",
      ),
    )
    .action(evaluateQuestions);

  for (const [dataset, description] of Object.entries(DATASETS)) {
    const command = addChoices(group.command(dataset))
      .description(description)
      .argument("<path>", "the data set, as its authors publish it", nonEmpty)
      .option("--conversations <names>", "only these, by name or by place from 1", listOf(nonEmpty));
    addAnswerOptions(command)
      .addHelpText(
        "after",
        examples(
          `bethink eval ${dataset} PATH --limit 100 --out recall.json`,
          `bethink eval ${dataset} PATH --limit 100 --model ollama/llama3.2 --out answers.json`,
        ),
      )
      .action(evaluateBenchmark);
  }
  addEvalClaims(group, program);
  addEvalJudges(group);
  addEvalReports(group);
}

function addChoices(command: Command): Command {
  const effort = new Option("--effort <level>", "the effort of recall (default: normal)");
  return command
    .addOption(effort.choices(["fast", "normal", "deep"]))
    .option(
      "--budget <tokens>",
      "sizes of context to score, such as 500,2000 (default: 2000)",
      listOf(wholeNumber(1)),
    )
    .option("--categories <names>", "only these, separated by commas", listOf(nonEmpty))
    .option("-n, --limit <count>", "a sample of this many questions, the same each time", wholeNumber(1))
    .option("--out <file>", "also write the report as JSON", nonEmpty);
}

/** Values are separated by commas, or given one flag at a time. */
function listOf<Value>(parse: (value: string) => Value): (values: string, earlier?: Value[]) => Value[] {
  return (values, earlier = []) => [...earlier, ...values.split(",").map((value) => parse(value.trim()))];
}

async function evaluateQuestions(
  path: string,
  { out, budget, ...flags }: EvalFlags,
  command: Command,
): Promise<void> {
  const { evaluateQuestions: operation } = await import("../../../features/eval/operations/recall.ts");
  await interruptibly(STOPPED, (signal) =>
    withStore(command, { ifMissing: "fail", signal }, (session) =>
      measure(session, out, operation, { ...flags, ...session.scopes(), path, budgets: budget }),
    ),
  );
}

/** With a chat model it scores answers, and without one, recall alone. */
async function evaluateBenchmark(
  path: string,
  flags: EvalFlags & AnswerFlags,
  command: Command,
): Promise<void> {
  if (await hasAnswerModel(flags)) return answerQuestions(path, flags, command);
  const {
    effort,
    budget: budgets,
    conversations,
    categories,
    limit,
    out,
    model: _none,
    ...forAnswers
  } = flags;
  const idle = command.options.find((option) => option.attributeName() in forAnswers);
  if (idle) command.error(`error: ${idle.long} is for scoring answers, which needs --model PROVIDER/NAME`);
  const { evaluateBenchmark: operation } = await import("../../../features/eval/operations/recall.ts");
  const input = {
    dataset: command.name() as DatasetName,
    path,
    effort,
    budgets,
    conversations,
    categories,
    limit,
  };
  await interruptibly(STOPPED, (signal) =>
    withoutStore(command, (session) => measure(session, out, operation, input), signal),
  );
}

async function measure<Input extends Operation["input"]>(
  { call, watch, print }: Session,
  out: string | undefined,
  operation: Operation<Input, Report>,
  input: InputOf<Operation<Input>>,
): Promise<void> {
  const { renderReport } = await import("../../../features/eval/render.ts");
  const { reportFile } = await import("../../../features/eval/report-file.ts");
  const save = out === undefined ? undefined : await reportFile(out);
  const report = await call(operation, input, watch);
  if (report.overall.errors > 0) process.exitCode = EXIT.failed;
  try {
    await save?.(report);
  } finally {
    await print(report, renderReport);
  }
}
