import { BethinkError, messageOf } from "../../core/errors.ts";
import type { Entailer, Entailment } from "../../models/entailer.ts";

/** Asks the model about a claim. A missing or failing model is returned as a problem, and not thrown. */
export async function read(
  premise: string,
  claim: string,
  entailer: Entailer | undefined,
): Promise<(Entailment & { model: string }) | { problem: string }> {
  if (!entailer) return { problem: "No entailment model is set." };
  const entailment = await entailer.entail(premise, claim).catch((error) => ({ problem: messageOf(error) }));
  if ("problem" in entailment) return entailment;
  if (![entailment.entails, entailment.contradicts].every((share) => share >= 0 && share <= 1))
    throw new BethinkError(
      "invalid",
      `The entailer ${entailer.id} must give entails and contradicts, each from 0 to 1.`,
    );
  return { ...entailment, model: entailer.id };
}
