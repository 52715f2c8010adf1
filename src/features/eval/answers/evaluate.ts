import { setImmediate } from "node:timers/promises";
import { BethinkError } from "../../../core/errors.ts";
import type { Timestamp } from "../../../core/memory.ts";
import type { Corpus, Dataset, Question } from "../../../formats/datasets/dataset.ts";
import type { GoldError } from "../../../formats/datasets/locomo-audit.ts";
import type { Chat } from "../../../runs/chat.ts";
import type { Run } from "../../../runs/run.ts";
import { answerFrom } from "../../ask/answer.ts";
import { withoutCitations } from "../../ask/citations.ts";
import { tokenF1 } from "../../ask/scores.ts";
import type { BenchmarkContext } from "../benchmark.ts";
import { eachQuestion } from "../each-question.ts";
import { messageEvidence } from "../evidence.ts";
import type { Retriever } from "../retriever.ts";
import { planOf } from "../select.ts";
import { find } from "./find.ts";
import { judgeAll } from "./judge.ts";
import { declines, locomoF1 } from "./locomo-scores.ts";
import { answerReportOf } from "./report.ts";
import { retrieverFor } from "./retrievers.ts";
import type { Answered, AnswerReport, AnswerSettings } from "./types.ts";

export interface AnswerExperiment {
  dataset: Dataset;
  goldErrors: GoldError[];
  settings: AnswerSettings;
  /** When the questions are asked, in place of the time of each conversation's last message. */
  now?: Timestamp;
  bench: BenchmarkContext;
  models: { answer: Chat; judge?: Chat };
}

/** A question in its conversation. */
interface QuestionSetup {
  question: Question;
  corpus: Corpus;
  now: Timestamp;
  /** Imports the conversation on the first call, so a resume that needs no retrieval skips the import. */
  retriever(): Promise<Retriever>;
}

/** Retrieves a context for every question, has one model answer from it, and another judge the answer. */
export async function evaluateAnswers(run: Run, experiment: AnswerExperiment): Promise<AnswerReport> {
  const { dataset, goldErrors, settings, models } = experiment;
  const { setups, notices } = withoutGoldErrors(prepareQuestions(run, experiment), goldErrors);
  const found = await findAll(run, setups, settings);
  const answered = await eachQuestion(run, "Answering", found, (question, place) =>
    answer(`answer/${place}`, question, setups[place], experiment),
  );
  const { policy } = settings;
  const judged = models.judge && policy ? await judgeAll(run, models.judge, answered, policy) : answered;
  return answerReportOf(run, { dataset: dataset.name, settings, notices }, judged);
}

function prepareQuestions(
  run: Run,
  { dataset, settings, bench, now: given }: AnswerExperiment,
): QuestionSetup[] {
  return planOf(dataset, settings, ({ questions }) => questions).flatMap(({ corpus, questions }) => {
    const now = given ?? corpus.now ?? run.startedAt;
    let opened: Promise<Retriever> | undefined;
    const retriever = (): Promise<Retriever> => (opened ??= retrieverFor(corpus, settings, now, bench));
    return questions.map((question) => ({ question, corpus, now, retriever }));
  });
}

/**
 * Drops the questions whose gold answer is wrong. This follows sampling, so that runs with and without the
 * audit can be compared.
 */
function withoutGoldErrors(
  drawn: QuestionSetup[],
  errors: GoldError[],
): { setups: QuestionSetup[]; notices: string[] } {
  const setups = drawn.filter(
    ({ question: { text, answer } }) =>
      !errors.some(({ question, gold }) => question === text && gold === answer),
  );
  if (setups.length === 0) throw new BethinkError("invalid", "The audit leaves no question to score.");
  const notice = `Questions left out for an audited error in the gold: ${drawn.length - setups.length}.`;
  return { setups, notices: errors.length > 0 ? [notice] : [] };
}

async function findAll(run: Run, setups: QuestionSetup[], settings: AnswerSettings): Promise<Answered[]> {
  const unanswered = { answer: null, abstained: null, answerMs: null, f1: null, verdict: null, reason: null };
  const questions: Answered[] = [];
  for (const [place, { question, corpus, now, retriever }] of setups.entries()) {
    const { id, text, category, answer: gold, evidence: refs } = question;
    const found = await run.step(`recall/${place}`, async () => {
      // Keyword recall never waits for I/O, so this yields to the event loop to let Ctrl-C through.
      await setImmediate();
      const cited = gold === null ? [] : corpus.messages.filter(({ ref }) => refs.includes(ref));
      return find({ text, now, evidence: cited.map(messageEvidence) }, await retriever(), settings);
    });
    questions.push({ id, text, category, gold, evidence: refs, ...found, ...unanswered, error: null });
    await run.report({ task: "Recalling", done: place + 1, total: setups.length, unit: "items" });
  }
  return questions;
}

/** The model is given the question and its context. The gold is read only once it has replied. */
async function answer(
  key: string,
  { text: question, context: found, entries, gold, category }: Answered,
  { now, retriever }: QuestionSetup,
  { dataset, models }: AnswerExperiment,
): Promise<Partial<Answered>> {
  const context = found ?? (await (await retriever())(question, {})).context;
  const { text, abstained, milliseconds } = await answerFrom(models.answer, key, {
    question,
    context,
    entries,
    now,
  });
  const said = withoutCitations(text);
  const f1Of = (right: string): number =>
    dataset.name === "locomo" ? locomoF1(said, right, category) : tokenF1(said, right);
  return {
    answer: text,
    abstained: abstained || (gold === null && declines(said)),
    answerMs: milliseconds,
    f1: gold === null ? null : f1Of(gold),
  };
}
