import { redactFor } from "../memory/redact.ts";
import { type Job, journaled } from "../runs/journaled.ts";
import { RunPaused } from "../runs/pause.ts";
import type { Run } from "../runs/run.ts";
import { type Steps, unjournaled } from "../runs/steps.ts";
import type { RunInput } from "../services/chat-choice.ts";
import { Chats } from "../services/chats.ts";
import { detach } from "./detached.ts";
import type { Context } from "./operation.ts";

/**
 * Does an operation's work as a run that `runs resume` can go on with: it calls the operation again, with the
 * same input, which must therefore be JSON. The result gains the run's id.
 */
export async function asRun<Result extends object>(
  context: Context,
  job: Pick<Job<Result>, "scope" | "kind" | "outcome" | "redactsSteps"> & { input: RunInput },
  work: (run: Run, chats: Chats) => Promise<Result>,
): Promise<Result & { run: string }> {
  const { services, resuming } = context;
  const concurrency = job.input.concurrency ?? services.config.concurrency;
  const redact: Job<Result>["redact"] = (value) => redactFor(services, value);
  const whole = { ...job, resuming, concurrency, redact } as Job<Result & { run: string }>;
  if (context.detach) throw await detach(services.database, whole, context.caller);
  return journaled(services.database, whole, context, async (run) => {
    const chats = new Chats(services, job.input, run);
    try {
      const result = await work(run, chats);
      await chats.sendBatch();
      return { ...result, run: run.id };
    } catch (error) {
      throw (error instanceof RunPaused && (await chats.sendBatch())) || error;
    }
  });
}

/** Like `asRun`, but with no journal, for work that is too short to need resuming. */
export function withoutRun<Result>(
  { services, signal }: Context,
  input: RunInput,
  work: (steps: Steps, chats: Chats) => Promise<Result>,
): Promise<Result> {
  const steps = unjournaled(signal, input.concurrency ?? services.config.concurrency);
  return work(steps, new Chats(services, input, steps));
}
