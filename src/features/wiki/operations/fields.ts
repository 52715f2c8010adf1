import * as z from "zod/mini";
import type { Access } from "../../../operations/caller.ts";
import { optional, path, scope } from "../../../operations/fields.ts";
import { type Context, type Operation, operation } from "../../../operations/operation.ts";
import type * as feature from "../index.ts";

/** What says which wiki an operation is on. */
export const wikiFields = {
  scope,
  vault: optional(path, "The vault's folder. By default the one that was last attached to the scope."),
};

export const wikiOnly = z.strictObject(wikiFields);

type Opened = typeof feature & { wiki: feature.Wiki };

/** Loads the wiki's code, and opens the wiki that an input names. */
export async function opened(
  input: { scope: string; vault?: string },
  { services }: Pick<Context, "services">,
): Promise<Opened> {
  const loaded = await import("../index.ts");
  return { ...loaded, wiki: await loaded.openWiki(services, input.scope, input.vault) };
}

/** An operation that is told which wiki, and nothing else. */
export function onWiki<Result>(
  name: string,
  access: Access,
  description: string,
  work: (opened: Opened, context: Context) => Result | Promise<Result>,
): Operation<typeof wikiOnly, Result> {
  const handle = async (input: z.output<typeof wikiOnly>, context: Context): Promise<Result> =>
    work(await opened(input, context), context);
  return operation({ name, description, input: wikiOnly, access, handle });
}
