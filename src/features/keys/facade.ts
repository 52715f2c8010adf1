import { type Call, type InputOf, lazy } from "../../operations/operation.ts";
import type { Key, NewKey } from "./keys.ts";
import type * as access from "./operations.ts";

const load = (): Promise<typeof access> => import("./operations.ts");

/** The keys that a server of this store accepts. */
export class Keys {
  readonly #call: Call;

  constructor(call: Call) {
    this.#call = call;
  }

  /** The result's `key` is the secret. Only its hash is stored. */
  create(grant: InputOf<typeof access.createKey>): Promise<NewKey> {
    return this.#call(lazy(load(), "createKey"), grant);
  }

  list(): Promise<Key[]> {
    return this.#call(lazy(load(), "listKeys"), {});
  }

  revoke(id: string): Promise<Key> {
    return this.#call(lazy(load(), "revokeKey"), { id });
  }
}
