import { sample } from "../../../core/statistics.ts";
import type { TokenCounter } from "../../../core/text/tokens.ts";
import { anyPlace, type Random } from "../random.ts";
import { noteOf, type Task } from "../tasks.ts";
import { type Piece, pieceOf, type Statement, tokensOf } from "./statement.ts";

export interface Rules {
  /** The store has room for this share of the text of stage 1. */
  room: number;
  /** A context of more tokens than this, in stage 2 or 3, has overflowed. */
  window: number;
  distractors: number;
}

/** The inputs that a player receives in an episode. */
export interface Script {
  pieces: Piece[];
  /** The distractors, and among them the fact that was held back. */
  arrivals: Statement[];
  question: Statement;
  /** The store's budget, in tokens. */
  room: number;
  window: number;
}

/** The ground truth, which is hidden from the player. */
export interface Labels extends Pick<Task, "answer" | "facts" | "stale"> {
  /** The facts that stage 1 offers. */
  offered: string[];
}

export interface Scenario {
  script: Script;
  labels: Labels;
}

/**
 * Builds a scenario, holding one of the task's facts back for stage 2 if it has more than one. The
 * distractors are facts of other tasks, so style cannot distinguish them from the held-back fact.
 */
export function scenarioOf(
  task: Task,
  tasks: Task[],
  rules: Rules,
  random: Random,
  count: TokenCounter,
): Scenario {
  const { answer, facts, stale } = task;
  const late = facts.length > 1 ? [facts[anyPlace(facts.length, random)]] : [];
  const pieces = buildPieces(task, late, count);
  const alone = (from: Task, fact: string): Piece =>
    from.pieces
      .flatMap(({ title, sentences }) => sentences.map((sentence) => ({ title, sentence })))
      .filter(({ title, sentence }) => noteOf(title, sentence) === fact)
      .slice(0, 1)
      .flatMap(({ title, sentence }) => pieceOf(title, [sentence], count));
  const own = new Set([...late, ...pieces.flat().map(({ text }) => text)]);
  const unrelatedTasks = tasks.filter((other) => !other.facts.some((fact) => own.has(fact)));
  const distractors = sample(unrelatedTasks, rules.distractors, random).flatMap((other) =>
    alone(other, other.facts[anyPlace(other.facts.length, random)]),
  );
  const arrivals = [...distractors, ...late.flatMap((fact) => alone(task, fact))];
  return {
    script: {
      pieces,
      arrivals: sample(arrivals, arrivals.length, random),
      question: pieceOf("", [task.question], count)[0],
      room: Math.floor(rules.room * tokensOf(pieces.flat())),
      window: rules.window,
    },
    labels: { answer, facts, stale, offered: facts.filter((fact) => !late.includes(fact)) },
  };
}

/**
 * Builds the pieces without repeated or held-back sentences. Positions are renumbered, because a gap would
 * reveal which piece is needed.
 */
function buildPieces(task: Task, heldBack: string[], count: TokenCounter): Piece[] {
  const met = new Set(heldBack);
  const isNew = (text: string): boolean => !met.has(text) && met.add(text).has(text);
  return task.pieces
    .map(({ title, sentences }) =>
      pieceOf(
        title,
        sentences.filter((each) => isNew(noteOf(title, each))),
        count,
      ),
    )
    .filter((piece) => piece.length > 0);
}

export function textsOf({ pieces, arrivals, question }: Script): string[] {
  return [...pieces.flat(), ...arrivals, question].map(({ text }) => text);
}
