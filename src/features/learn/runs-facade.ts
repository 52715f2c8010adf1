import { type Call, type InputOf, lazy, type ResultOf } from "../../operations/operation.ts";
import type { Watch } from "../../runs/run.ts";
import type * as jobs from "./operations/index.ts";

const load = (): Promise<typeof jobs> => import("./operations/index.ts");

/** Learning with a chat model. Every method except `scopeOf` starts a run. */
export class LearningRuns {
  readonly #call: Call;

  constructor(call: Call) {
    this.#call = call;
  }

  /** Attempts an environment's tasks, with a reflection and a retry after each failure. */
  gather(options: InputOf<typeof jobs.gather>, watch?: Watch): Promise<ResultOf<typeof jobs.gather>> {
    return this.#call(lazy(load(), "gather"), options, watch);
  }

  /** Draws lessons from the attempts of a scope: an environment's, or your own agent's. */
  extract(options: InputOf<typeof jobs.extract>, watch?: Watch): Promise<ResultOf<typeof jobs.extract>> {
    return this.#call(lazy(load(), "extract"), options, watch);
  }

  transfer(options: InputOf<typeof jobs.transfer>, watch?: Watch): Promise<ResultOf<typeof jobs.transfer>> {
    return this.#call(lazy(load(), "transfer"), options, watch);
  }

  evaluate(options: InputOf<typeof jobs.evaluate>, watch?: Watch): Promise<ResultOf<typeof jobs.evaluate>> {
    return this.#call(lazy(load(), "evaluate"), options, watch);
  }

  /** The name of the scope that holds an environment's attempts and lessons. */
  scopeOf(env: string): Promise<string> {
    return this.#call(lazy(load(), "environmentScope"), { env });
  }
}
