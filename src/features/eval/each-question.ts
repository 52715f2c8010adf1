import { ModelError } from "../../models/chat/types.ts";
import type { Run } from "../../runs/run.ts";
import { inParallel } from "../../runs/steps.ts";

/**
 * Runs `work` on each question, and merges in its result. If the model fails, the question gets an error
 * instead. The failure is not journaled, so a resume tries the question again.
 */
export async function eachQuestion<Asked extends { error: string | null }>(
  run: Run,
  task: string,
  questions: Asked[],
  work: (question: Asked, place: number) => Promise<Partial<Asked>>,
): Promise<Asked[]> {
  let done = 0;
  return inParallel(run, questions, async (question, place) => {
    const added = await work(question, place).catch((error: unknown) => {
      if (error instanceof ModelError) return { error: error.message };
      throw error;
    });
    await run.report({ task, done: ++done, total: questions.length, unit: "items" });
    return { ...question, ...added };
  });
}
