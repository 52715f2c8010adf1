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

/** All that happens to a player. */
export interface Script {
  pieces: Piece[];
  /** The distractors, and among them the fact that was held back. */
  arrivals: Statement[];
  question: Statement;
  /** In tokens. */
  room: number;
  window: number;
}

/** All that is kept from a player. */
export interface Labels extends Pick<Task, "answer" | "facts" | "stale"> {
  /** The facts that stage 1 offers. */
  offered: string[];
}

export interface Scenario {
  script: Script;
  labels: Labels;
}

/**
 * Holds one of a task's facts back for stage 2, if it has more than one. The distractors are facts of other
 * tasks, so nothing in their style tells them from it.
 */
export function scenarioOf(
  task: Task,
  tasks: Task[],
  rules: Rules,
  chance: Random,
  count: TokenCounter,
): Scenario {
  const { answer, facts, stale } = task;
  const late = facts.length > 1 ? [facts[anyPlace(facts.length, chance)]] : [];
  const pieces = piecesOf(task, late, count);
  const alone = (from: Task, fact: string): Piece =>
    from.pieces
      .flatMap(({ title, sentences }) => sentences.map((sentence) => ({ title, sentence })))
      .filter(({ title, sentence }) => noteOf(title, sentence) === fact)
      .slice(0, 1)
      .flatMap(({ title, sentence }) => pieceOf(title, [sentence], count));
  const own = new Set([...late, ...pieces.flat().map(({ text }) => text)]);
  const strangers = tasks.filter((other) => !other.facts.some((fact) => own.has(fact)));
  const distractors = sample(strangers, rules.distractors, chance).flatMap((other) =>
    alone(other, other.facts[anyPlace(other.facts.length, chance)]),
  );
  const arrivals = [...distractors, ...late.flatMap((fact) => alone(task, fact))];
  return {
    script: {
      pieces,
      arrivals: sample(arrivals, arrivals.length, chance),
      question: pieceOf("", [task.question], count)[0],
      room: Math.floor(rules.room * tokensOf(pieces.flat())),
      window: rules.window,
    },
    labels: { answer, facts, stale, offered: facts.filter((fact) => !late.includes(fact)) },
  };
}

/** Each sentence once, less those held back. Places are counted afresh, as a gap would mark a needed piece. */
function piecesOf(task: Task, heldBack: string[], count: TokenCounter): Piece[] {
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
