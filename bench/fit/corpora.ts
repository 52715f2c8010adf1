/** All that is fitted and measured on, each corpus in a store of its own. */
import { join } from "node:path";
import { sample, seededRandom } from "../../src/core/statistics.ts";
import { queriesFor } from "../../src/features/unasked/queries.ts";
import { type DatasetName, readDataset } from "../../src/formats/datasets/index.ts";
import type { Embedder } from "../../src/models/embedder.ts";
import type { Coefficients } from "../../src/recall/coefficients/index.ts";
import { type History, NOW, newestOf, type Prompt } from "./histories.ts";
import { lookUpsIn } from "./look-ups.ts";
import { CLASSIFIER_FOLDS } from "./sentences.ts";
import { fewNotesOf, smallPartOf } from "./small-scopes.ts";
import { type Stocked, stock } from "./stores.ts";

export const FOLDS = 5;
/** The fold of what is only measured. No fit sees it. */
export const UNFITTED = FOLDS;

export interface DataSet {
  label: string;
  /** What one of its questions counts for in a fit: the sets differ in size, and in how near they are to a memory's work. */
  weight: number;
  /** Its weight in the ranking, where that differs: a small set may be all the real text that a setting has. */
  rankingWeight?: number;
  /** Recall is measured among this many memories. A set that has none is only fitted on. */
  depth?: number;
}

/** `stride` takes only every so many questions, where they are many and alike. */
const PUBLIC_SETS: (DataSet & { reader: DatasetName; path: string; stride?: number })[] = [
  { label: "LoCoMo", reader: "locomo", path: "locomo/locomo-first5.json", weight: 1, depth: 10 },
  { label: "BEAM", reader: "beam", path: "beam", weight: 2, rankingWeight: 8, depth: 10 },
  { label: "HotpotQA", reader: "hotpotqa", path: "hotpotqa/test.json", weight: 1, depth: 10 },
  { label: "XQuAD en", reader: "xquad", path: "xquad/xquad.en.json", weight: 1, depth: 5, stride: 8 },
  { label: "XQuAD zh", reader: "xquad", path: "xquad/xquad.zh.json", weight: 1, depth: 5, stride: 8 },
];
const OWN: DataSet = { label: "Training histories", weight: 0.25, depth: 5 };
const VERBOSE: DataSet = { label: "Training, long replies", weight: 0.5, depth: 5 };
const EPISODES: DataSet = { label: "Training, past events", weight: 0.5, depth: 5 };
const CHANGES: DataSet = { label: "Single changes", weight: 0 };
const LONG: DataSet = { label: "Long history", weight: 0, depth: 5 };
const SMALL: DataSet = { label: "Small scopes", weight: 0.15 };
const FEW_NOTES: DataSet = { label: "A few notes", weight: 0.15 };
const WITHOUT_EMBEDDER: DataSet = { label: "No embedder", weight: 0.1 };
/** For each prompt of a history, this many look-ups are made up. */
const LOOK_UPS = 0.2;
const SUPPLIED: Record<string, DataSet> = {
  code: { label: "Coding", weight: 1, depth: 5 },
  chat: { label: "Chat", weight: 1, depth: 5 },
  prefeval: { label: "PrefEval", weight: 1, depth: 5 },
};

export interface Question {
  text: string;
  /** The refs that it needs. There are none if nothing in the corpus bears on it. */
  evidence: string[];
  /** Other refs that bear on it. */
  fine: string[];
  /** Whether it counts in evidence recall. */
  isMeasured: boolean;
  fold: number;
}

export interface Subject {
  set: DataSet;
  /** A corpus lies in one fold. A set with a single corpus is cut into runs of questions. */
  fold: number;
  store: Stocked;
  /** The store reads these, so what is set here takes effect there. */
  coefficients: Coefficients;
  now: string;
  questions: Question[];
  history?: History;
}

export interface Sources {
  data: string;
  training: History[];
  long: History[];
  supplied: History[];
  english: Embedder;
  multilingual: Embedder;
  /** By the fold of the classifiers, and last those that are fitted on all. */
  coefficients: Coefficients[];
}

export async function loadSubjects(sources: Sources): Promise<Subject[]> {
  const { training, long, supplied, english, multilingual, coefficients } = sources;
  const embedderFor = ({ isEnglish }: History): Embedder => (isEnglish ? english : multilingual);
  const subjects = await publicSubjects(sources);
  const random = seededRandom();
  for (const [place, history] of training.entries()) {
    const [unseen, fold] = [coefficients[place % CLASSIFIER_FOLDS], place % FOLDS];
    const set = { verbose: VERBOSE, episodes: EPISODES, changes: CHANGES }[history.name.split("-")[1]] ?? OWN;
    subjects.push(await subjectOf(history, set, fold, embedderFor(history), unseen));
    if (place % 2 === 0) subjects.push(await subjectOf(history, WITHOUT_EMBEDDER, fold, undefined, unseen));
    if (history.prompts.length === 0) continue;
    subjects.push(await subjectOf(smallPartOf(history, random), SMALL, fold, embedderFor(history), unseen));
    const notes = fewNotesOf(history, random);
    subjects.push(
      await subjectOf(notes, FEW_NOTES, fold, place % 3 ? embedderFor(history) : undefined, unseen),
    );
  }
  const whole = coefficients[CLASSIFIER_FOLDS];
  for (const [place, history] of supplied.entries()) {
    subjects.push(
      await subjectOf(history, SUPPLIED[history.genre], place % FOLDS, embedderFor(history), whole),
    );
  }
  for (const history of long) subjects.push(await subjectOf(history, LONG, UNFITTED, english, whole));
  return subjects;
}

async function publicSubjects({ data, english, multilingual, coefficients }: Sources): Promise<Subject[]> {
  const subjects: Subject[] = [];
  for (const set of PUBLIC_SETS) {
    console.error(`Storing ${set.label}`);
    const { corpora } = await readDataset(set.reader, join(data, set.path));
    for (const [place, { messages, questions: all, now = NOW }] of corpora.entries()) {
      const own = { ...coefficients[CLASSIFIER_FOLDS] };
      const store = await stock(messages, set.label.endsWith("zh") ? multilingual : english, own);
      const questions = all.flatMap(({ text, evidence, answer }, number): Question[] => {
        const fold = corpora.length > 1 ? place % FOLDS : Math.floor((FOLDS * number) / all.length);
        const isUsed = evidence.length > 0 && number % (set.stride ?? 1) === 0;
        return isUsed ? [{ text, evidence, fine: [], isMeasured: answer !== null, fold }] : [];
      });
      subjects.push({ set, fold: place % FOLDS, store, coefficients: own, now, questions });
    }
  }
  // The questions of one set have no answer in the corpora of another.
  for (const subject of subjects) {
    const foreign = subjects.filter(
      ({ set }) => set.label.slice(0, 5) !== subject.set.label.slice(0, 5) && set.label !== "XQuAD zh",
    );
    const asked = sample(
      foreign.flatMap(({ questions }) => questions.filter(({ isMeasured }) => isMeasured)),
      subject.questions.length / 4,
      seededRandom(1_000 + subjects.indexOf(subject)),
    );
    subject.questions.push(
      ...asked.map(({ text }) => ({ text, evidence: [], fine: [], isMeasured: false, fold: subject.fold })),
    );
  }
  return subjects;
}

async function subjectOf(
  history: History,
  set: DataSet,
  fold: number,
  embedder: Embedder | undefined,
  base: Coefficients,
): Promise<Subject> {
  const coefficients = { ...base };
  const store = await stock(history.turns, embedder, coefficients);
  const words = await coefficients.words();
  const questions = history.prompts.flatMap((prompt) => {
    const { kind, need, fine, turns } = prompt;
    // A follow-up is asked in its context, which is the last of its queries.
    const text = queriesFor(turns[turns.length - 1], earlierTurns(prompt), words, true).at(-1)?.text;
    const outdated = [...history.replacedBy.keys()].filter((old) => need.includes(newestOf(history, old)));
    return text
      ? {
          text,
          evidence: need,
          fine: [...fine, ...outdated],
          isMeasured: need.length > 0 && kind !== "follow-up",
          fold,
        }
      : [];
  });
  const lookUps = lookUpsIn(
    history.turns,
    Math.ceil(LOOK_UPS * questions.length),
    seededRandom(questions.length),
  );
  questions.push(...lookUps.map((each) => ({ ...each, isMeasured: false, fold })));
  return { set, fold, store, coefficients, now: NOW, questions, history };
}

export function earlierTurns({ turns }: Prompt): { speaker: "user" | "assistant"; text: string }[] {
  return turns.slice(0, -1).map((text, place) => ({ speaker: place % 2 ? "assistant" : "user", text }));
}
