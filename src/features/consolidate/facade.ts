import { type Call, type InputOf, lazy, type Operation, type ResultOf } from "../../operations/operation.ts";
import type { Watch } from "../../runs/run.ts";
import type * as facts from "./operations.ts";

const load = (): Promise<typeof facts> => import("./operations.ts");

type Options<Op extends Operation> = Omit<InputOf<Op>, "scope" | "entity">;

/** What consolidation has drawn from one scope's memories. */
export class Facts {
  readonly #scope: string;
  readonly #call: Call;

  constructor(scope: string, call: Call) {
    this.#scope = scope;
    this.#call = call;
  }

  /** Reads the memories that are new since last time. */
  consolidate(
    options: Options<typeof facts.consolidate> = {},
    watch?: Watch,
  ): Promise<ResultOf<typeof facts.consolidate>> {
    return this.#call(lazy(load(), "consolidate"), { ...options, scope: this.#scope }, watch);
  }

  /** The current facts on an entity, or on all, newest first. */
  profile(
    entity?: string,
    options: Options<typeof facts.profile> = {},
  ): Promise<ResultOf<typeof facts.profile>> {
    return this.#call(lazy(load(), "profile"), { ...options, entity, scope: this.#scope });
  }

  related(
    entity: string,
    options: Options<typeof facts.related> = {},
  ): Promise<ResultOf<typeof facts.related>> {
    return this.#call(lazy(load(), "related"), { ...options, entity, scope: this.#scope });
  }

  /** Undoes a supersession. */
  reinstate(id: string): Promise<{ id: string }> {
    return this.#call(lazy(load(), "reinstate"), { id, scope: this.#scope });
  }
}
