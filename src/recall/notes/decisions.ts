/** Tells a decision by its English wording. */
import { splitStatements } from "./statements.ts";

export const DECIDES =
  /\b(decid(e|ed|ing)|decision|agreed?|settled on|cho(se|osing)|(go|going|went|stick|sticking) with|switch(ed|ing)? to|instead of|rather than|from now on|(let['’]s|we(['’]ll| will| should| are going to)?) (use|keep|drop|avoid|adopt|store|move))\b/i;

const MOST_FROM_A_PLAN = 3;
const LONGEST = 300;

/** The first decisions that a plan states. The rest of a plan is steps, which do not last. */
export function decisionsOfPlan(plan: string): string[] {
  const prose = plan.replace(/```[\s\S]*?```|^#.*/gm, "");
  return splitStatements(prose)
    .map(({ start, end }) => prose.slice(start, end))
    .filter((sentence) => sentence.length <= LONGEST && DECIDES.test(sentence) && !/[?:]$/.test(sentence))
    .slice(0, MOST_FROM_A_PLAN);
}
