import { BethinkError } from "../core/errors.ts";

/** Pauses a run in a state that `runs resume` can continue from. Code that catches errors must rethrow it. */
export class RunPaused extends BethinkError {
  readonly status: "queued" | "waiting" | "held";
  /** The id of the run, once it has stopped. */
  run: string | undefined;
  /** The batch files that it waits for results to. */
  readonly files: string[];

  constructor(status: RunPaused["status"], reason: string, files: string[] = []) {
    super("paused", reason);
    this.status = status;
    this.files = files;
  }
}

export function queuedAs(run: string): RunPaused {
  return Object.assign(new RunPaused("queued", "A worker will take it up."), { run });
}
