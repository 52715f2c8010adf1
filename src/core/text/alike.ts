import { termsOf } from "./analyse.ts";

const FILLER = new Set(
  termsOf("a an the always also really please you your should must to is are be do it that make sure"),
);
/** A flag or an operator, whose sign and case analysis would drop: `-D`, `!ready`, `a>=b`. */
const SIGNED = /^\W*[!+~-]\w|[<>=]/;

/**
 * Returns a test for whether another lesson has the same words in the same order, ignoring endings and filler.
 * Any other word makes them differ, as no list could hold all that reverse a rule: "stop", "rarely", "nicht".
 */
export function alikeTo(lesson: string): (other: { text: string }) => boolean {
  const wording = normalise(lesson);
  return ({ text }) => normalise(text) === wording;
}

function normalise(lesson: string): string {
  return lesson
    .split(/\s+/)
    .flatMap((chunk) => (SIGNED.test(chunk) ? chunk.replace(/`|[.,;:!]+$/g, "") : termsOf(chunk)))
    .filter((term) => !FILLER.has(term))
    .join("\n");
}
