import { type Call, type InputOf, lazy, type Operation, type ResultOf } from "../../operations/operation.ts";
import type { Watch } from "../../runs/run.ts";
import type * as policy from "./operations/index.ts";

const load = (): Promise<typeof policy> => import("./operations/index.ts");

type Options<Op extends Operation> = Omit<InputOf<Op>, "scope">;

/** Memory policies: their training, which is a run of this scope, and the one that this scope uses. */
export class Policies {
  readonly #scope: string;
  readonly #call: Call;

  constructor(scope: string, call: Call) {
    this.#scope = scope;
    this.#call = call;
  }

  train(
    options: Options<typeof policy.trainPolicy>,
    watch?: Watch,
  ): Promise<ResultOf<typeof policy.trainPolicy>> {
    return this.#call(lazy(load(), "trainPolicy"), { ...options, scope: this.#scope }, watch);
  }

  evaluate(
    options: Options<typeof policy.evaluatePolicy>,
    watch?: Watch,
  ): Promise<ResultOf<typeof policy.evaluatePolicy>> {
    return this.#call(lazy(load(), "evaluatePolicy"), { ...options, scope: this.#scope }, watch);
  }

  /** Writes steps with their advantages as JSON Lines, for another trainer. */
  export(
    options: Options<typeof policy.exportPolicySteps>,
    watch?: Watch,
  ): Promise<ResultOf<typeof policy.exportPolicySteps>> {
    return this.#call(lazy(load(), "exportPolicySteps"), { ...options, scope: this.#scope }, watch);
  }

  rollBack(folder: string): Promise<ResultOf<typeof policy.rollBackPolicy>> {
    return this.#call(lazy(load(), "rollBackPolicy"), { policy: folder });
  }

  /** Rejects if the policy loses to plain recency on held-out conversations. */
  use(folder: string, options: { conversations?: string } = {}): Promise<ResultOf<typeof policy.usePolicy>> {
    return this.#call(lazy(load(), "usePolicy"), { ...options, policy: folder, scope: this.#scope });
  }

  off(): Promise<ResultOf<typeof policy.stopUsingPolicy>> {
    return this.#call(lazy(load(), "stopUsingPolicy"), { scope: this.#scope });
  }

  /** Keeps the sentences of a thread that the policy in use chooses as long-term notes. */
  promote(thread: string, options: { room?: number } = {}): Promise<ResultOf<typeof policy.promoteThread>> {
    return this.#call(lazy(load(), "promoteThread"), { ...options, thread, scope: this.#scope });
  }
}
