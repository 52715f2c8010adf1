import { type Call, type InputOf, lazy, type Operation } from "../../operations/operation.ts";
import type { Advice } from "./advice.ts";
import type { Attempt, Outcome } from "./attempts.ts";
import type { Lesson } from "./lessons.ts";
import type * as learn from "./operations/index.ts";
import type { AttemptReceipt } from "./own.ts";

type Options<Op extends Operation, Given extends string = never> = Omit<InputOf<Op>, "scope" | Given>;

const load = (): Promise<typeof learn> => import("./operations/index.ts");

/** The attempts and lessons of one scope. */
export class Lessons {
  readonly scope: string;
  readonly #call: Call;

  constructor(scope: string, call: Call) {
    this.scope = scope;
    this.#call = call;
  }

  /** The lessons that bear on a task, and similar past attempts. */
  advise(task: string, options: Options<typeof learn.advise, "task"> = {}): Promise<Advice> {
    return this.#call(lazy(load(), "advise"), { ...options, task, scope: this.scope });
  }

  /** Stores an attempt, and with it any `lesson` that it taught. */
  record(attempt: Options<typeof learn.recordAttempt>): Promise<AttemptReceipt> {
    return this.#call(lazy(load(), "recordAttempt"), { ...attempt, scope: this.scope });
  }

  /** Records a task's outcome for the lessons with these ids, and returns the updated lessons. */
  report(lessons: string[], outcome: Outcome, options: { task?: string } = {}): Promise<Lesson[]> {
    return this.#call(lazy(load(), "reportOutcome"), { ...options, lessons, outcome, scope: this.scope });
  }

  /** Newest first. For the next page, pass the last id as `after`. */
  attempts(options: Options<typeof learn.listAttempts> = {}): Promise<Attempt[]> {
    return this.#call(lazy(load(), "listAttempts"), { ...options, scope: this.scope });
  }

  attempt(id: string, options: Options<typeof learn.showAttempt, "id"> = {}): Promise<Attempt> {
    return this.#call(lazy(load(), "showAttempt"), { ...options, id, scope: this.scope });
  }

  /** Pinned ones first, and then by votes. */
  lessons(options: Options<typeof learn.listLessons> = {}): Promise<Lesson[]> {
    return this.#call(lazy(load(), "listLessons"), { ...options, scope: this.scope });
  }

  lesson(id: string): Promise<Lesson> {
    return this.#call(lazy(load(), "showLesson"), { id, scope: this.scope });
  }

  add(text: string, options: Options<typeof learn.addLesson, "text"> = {}): Promise<Lesson> {
    return this.#call(lazy(load(), "addLesson"), { ...options, text, scope: this.scope });
  }

  edit(id: string, changes: Options<typeof learn.editLesson, "id">): Promise<Lesson> {
    return this.#call(lazy(load(), "editLesson"), { ...changes, id, scope: this.scope });
  }

  /** Retires a lesson. The scope's `unretire` brings it back, and its `forget` erases it. */
  remove(id: string): Promise<Lesson> {
    return this.#call(lazy(load(), "removeLesson"), { id, scope: this.scope });
  }

  /** The lessons as a section for an AGENTS.md. */
  markdown(): Promise<string> {
    return this.#call(lazy(load(), "exportLessons"), { scope: this.scope });
  }
}
