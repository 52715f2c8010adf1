import { BethinkError } from "../core/errors.ts";
import type { Scopes } from "../services/default-scope.ts";

/**
 * Acts on an id in whichever scope holds it, since recall shows ids from all that it reads. If none does,
 * the failure is that of the first.
 */
export async function inScopeOfId<Result>(
  { scope, also }: Scopes,
  act: (scope: string) => Promise<Result>,
): Promise<Result> {
  const misses: BethinkError[] = [];
  for (const each of [scope, ...also]) {
    try {
      return await act(each);
    } catch (error) {
      if (!(error instanceof BethinkError && error.code === "not_found")) throw error;
      misses.push(error);
    }
  }
  throw misses[0];
}
