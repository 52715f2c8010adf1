import { type Call, type InputOf, lazy, type ResultOf } from "../../operations/operation.ts";
import type { Watch } from "../../runs/run.ts";
import type { RunDetails, RunSummary } from "./details.ts";
import type * as runs from "./operations.ts";

const load = (): Promise<typeof runs> => import("./operations.ts");

/** The long jobs of a store. */
export class Runs {
  readonly #call: Call;

  constructor(call: Call) {
    this.#call = call;
  }

  /** Newest first. For the next page, pass the last id as `after`. */
  list(options: InputOf<typeof runs.listRuns> = {}): Promise<RunSummary[]> {
    return this.#call(lazy(load(), "listRuns"), options);
  }

  show(id: string, options: { steps?: boolean } = {}): Promise<RunDetails> {
    return this.#call(lazy(load(), "showRun"), { ...options, id });
  }

  /** Resumes a run from where it stopped, and returns what the original call would have returned. */
  resume(
    id: string,
    options: Omit<InputOf<typeof runs.resumeRun>, "id"> = {},
    watch?: Watch,
  ): Promise<unknown> {
    return this.#call(lazy(load(), "resumeRun"), { ...options, id }, watch);
  }

  cancel(id: string): Promise<RunSummary> {
    return this.#call(lazy(load(), "cancelRun"), { id });
  }

  delete(id: string): Promise<ResultOf<typeof runs.deleteRun>> {
    return this.#call(lazy(load(), "deleteRun"), { id });
  }
}
