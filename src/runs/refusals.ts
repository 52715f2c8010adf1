/** Lets a run go on past a request that a model refuses, or that is too long for it. */
import { ModelError } from "../models/chat/types.ts";
import type { Steps } from "./steps.ts";

export type Refusal = Pick<ModelError, "failure" | "message">;

/**
 * Resolves to what `ask` gives, or to why the model would not answer it. The journal notes which of the two it
 * was, so that a resume takes the same path. `ask` must journal its own calls.
 */
export async function unlessRefused<Value>(
  steps: Steps,
  key: string,
  ask: () => Promise<Value>,
): Promise<{ value: Value } | { refusal: Refusal }> {
  let answered: { value: Value } | undefined;
  const refusal = await steps.step(`${key}/refusal`, async (): Promise<Refusal | null> => {
    try {
      answered = { value: await ask() };
      return null;
    } catch (error) {
      if (!(error instanceof ModelError && error.isAboutRequest)) throw error;
      return { failure: error.failure, message: error.message };
    }
  });
  return refusal ? { refusal } : (answered ?? { value: await ask() });
}

/** For `catch`, where the caller's own step journals the outcome: gives null for a refusal, and throws all else. */
export function nullIfRefused(error: unknown): null {
  if (error instanceof ModelError && error.isAboutRequest) return null;
  throw error;
}

export interface Bisected<Item, Value> {
  /** One value for each group that the model answered, in order. */
  values: Value[];
  refused: Item[];
}

/**
 * Asks about the items together. If the model refuses them, or they are too long, it asks about each half, so that
 * only the items at fault are left out. A single item that overflows is an error, since the model is too small.
 */
export async function bisect<Item, Value>(
  steps: Steps,
  key: string,
  items: Item[],
  ask: (key: string, items: Item[]) => Promise<Value>,
): Promise<Bisected<Item, Value>> {
  const outcome = await unlessRefused(steps, key, () => ask(key, items));
  if ("value" in outcome) return { values: [outcome.value], refused: [] };
  if (items.length === 1) {
    // It is asked again outside the journal's note, so that a resume succeeds once the context is larger.
    if (outcome.refusal.failure === "overflow") return { values: [await ask(key, items)], refused: [] };
    return { values: [], refused: items };
  }
  const middle = Math.ceil(items.length / 2);
  const first = await bisect(steps, `${key}/a`, items.slice(0, middle), ask);
  const second = await bisect(steps, `${key}/b`, items.slice(middle), ask);
  return { values: [...first.values, ...second.values], refused: [...first.refused, ...second.refused] };
}
