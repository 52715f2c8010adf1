/** Tells a decision by its English wording. */
import { splitStatements } from "./statements.ts";

export const DECIDES =
  /\b(decid(e|ed|ing)|decision|agreed?|settled on|cho(se|osing)|(go|going|went|stick|sticking) with|switch(ed|ing)? to|instead of|rather than|from now on|(let['’]s|we(['’]ll| will| should| are going to)?) (use|keep|drop|avoid|adopt|store|move))\b/i;

/** In a plan, "instead of" states a choice only in an order. Elsewhere it mostly describes a fault. */
const ONLY_CONTRASTS = /\b(instead of|rather than)\b/gi;
const ORDERS = /^\W*(\d+\W+)?(we|use|keep|store|put|move|replace|adopt|prefer|run|add|make|write|call)\b/i;
const LEFT_OPEN =
  /\b((not|n['’]t|yet to|need to|still to|will|must) (\w+ )?(decid|agree|cho)\w*|whether|TBD|rejected|considered|could|might|maybe)\b/i;
/** The headings of what a plan does not do, or has not settled. */
const NOT_THE_PLAN =
  /^\W*(rejected|alternatives?|other (options|approaches)|options considered|considered|open|questions|out of scope|non-goals|not doing|future|risks?)\b/i;
const MOST_FROM_A_PLAN = 3;
const LONGEST = 300;

/** The plainest decisions that a plan states. The rest of a plan is steps, which do not last. */
export function decisionsOfPlan(plan: string): string[] {
  const sections = plan.replace(/```[\s\S]*?```/g, "").split(/^(?=#+ |\*\*[^*\n]+\*\*:?\s*$)/m);
  const sentences = sections
    .filter((section) => !NOT_THE_PLAN.test(section))
    .map((section) => section.replace(/^#.*/, ""))
    .flatMap((prose) => splitStatements(prose).map(({ start, end }) => prose.slice(start, end)))
    .filter((sentence) => sentence.length <= LONGEST && !LEFT_OPEN.test(sentence) && !/[?:]$/.test(sentence));
  const isOutright = (sentence: string): boolean => DECIDES.test(sentence.replace(ONLY_CONTRASTS, ""));
  const ordered = sentences.filter((sentence) => ORDERS.test(sentence) && DECIDES.test(sentence));
  return [...new Set([...sentences.filter(isOutright), ...ordered])].slice(0, MOST_FROM_A_PLAN);
}
