/** Extends forgetting to the copies that `restore-backup` has left beside a store's file. */
import { messageOf } from "../../core/errors.ts";
import { shellWord } from "../../core/text/phrases.ts";
import { erase, select, type Target } from "../../memory/forget.ts";
import type { Database, Version } from "../../store/database.ts";
import { openDatabase } from "../../store/open.ts";
import { keptCopies } from "../../store/sqlite/kept-copies.ts";
import type { Remainder } from "./receipt.ts";

/** The ids among these that some copy holds. */
export async function findInCopies({ location }: Database, scope: string, ids: string[]): Promise<string[]> {
  const found = await Promise.allSettled(
    keptCopies(location).map((file) => withCopy(file, (copy) => select(copy, scope, { ids }))),
  );
  return found.flatMap((each) => (each.status === "fulfilled" ? each.value : []));
}

/**
 * Erases the target from each copy, and the versions that the store has just lost, which a copy may hold under
 * other ids. Resolves to the copies that could not be changed.
 */
export async function forgetInCopies(
  { location }: Database,
  { scope, target, isLocal }: { scope: string; target: Target; isLocal: boolean },
  lost: Version[],
): Promise<Remainder[]> {
  const remains: Remainder[] = [];
  for (const file of keptCopies(location)) {
    await withCopy(file, async (copy) => {
      const ids = [...(await select(copy, scope, target)), ...lost.map(({ memory }) => memory.id)];
      await copy.read(async (reader) => {
        for (const { keys } of lost)
          ids.push(...(await reader.withKey(scope, keys[0] ?? "")).map(({ id }) => id));
      });
      await erase(copy, { scope, ids, all: "all" in target });
      if ((await copy.scrub()) === "pending") throw new Error("Another process has it open.");
    }).catch((error) => {
      const what = `A copy from before a restore could not be changed, and may hold the text. ${isLocal ? messageOf(error) : ""}`;
      remains.push({ what: what.trim(), command: isLocal ? `rm ${shellWord(file)}*` : "rm STORE.before-*" });
    });
  }
  return remains;
}

async function withCopy<T>(file: string, work: (copy: Database) => Promise<T>): Promise<T> {
  const copy = await openDatabase(file);
  try {
    return await work(copy);
  } finally {
    await copy.close();
  }
}
