import { noSuchMemory } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { WIKI_KINDS } from "../../core/memory.ts";
import { excerpt } from "../../core/text/phrases.ts";
import { findEchoes } from "../../memory/echoes.ts";
import { erase, select, type Target } from "../../memory/forget.ts";
import { PLACES } from "../../memory/places.ts";
import type { Context } from "../../operations/operation.ts";
import { HookFiles } from "../../services/hook-files.ts";
import type { Database, Version } from "../../store/database.ts";
import { findInCopies, forgetInCopies } from "./copies.ts";
import type { ForgetReceipt, Listed } from "./receipt.ts";
import { forgetWithWiki } from "./wiki.ts";

const LISTED_CHARACTERS = 200;
const MOST_ECHOES = 10;

/** Erases a target from the store, its copies, the hooks' files and its wikis. An unknown id erases nothing. */
export async function forgetEverywhere(
  context: Context,
  { scope, target, dryRun }: { scope: string; target: Target; dryRun?: boolean },
): Promise<ForgetReceipt> {
  const { database, scrubbing, config } = context.services;
  const ids = await select(database, scope, target);
  const inCopiesAlone = "ids" in target ? await requireInCopies(database, scope, target.ids, ids) : [];
  const all = "all" in target;
  const echoIds = all || ids.length === 0 ? [] : await findEchoes(database, scope, ids);
  const lost: Version[] = [];
  const onErase = ({ memory, keys }: Version): void =>
    void lost.push({ memory: { ...memory, text: excerpt(memory.text, LISTED_CHARACTERS) }, keys });

  if (dryRun) {
    const counts = await erase(database, { scope, ids, all }, { dryRun, onErase });
    const inScope = lost.filter(({ memory }) => memory.scope === scope);
    const memories = inScope.slice(0, LIMITS.items).map(({ memory }) => listed(memory));
    return {
      status: "planned",
      ...counts,
      memories,
      echoes: await readEchoes(database, scope, echoIds, lost),
    };
  }

  const receipt = await forgetWithWiki(context, { scope, ids, all }, async () => {
    if (inCopiesAlone.length > 0) await recordIds(database, scope, inCopiesAlone);
    const counts = await erase(database, { scope, ids, all }, { onErase });
    if (all || ids.length > 0) new HookFiles(config.store).forget(scope, all);
    const echoes = await readEchoes(database, scope, echoIds, lost);
    return {
      status: await scrubbing.scrub(),
      ...counts,
      versions: counts.versions + inCopiesAlone.length,
      echoes,
    };
  });
  const remains = await forgetInCopies(database, { scope, target, isLocal: context.caller.local }, lost);
  return remains.length > 0 ? { ...receipt, remains: [...(receipt.remains ?? []), ...remains] } : receipt;
}

/** The wanted ids that the store lacks. Throws unless a copy from before a restore holds each of them. */
async function requireInCopies(
  database: Database,
  scope: string,
  wanted: string[],
  stored: string[],
): Promise<string[]> {
  const known = new Set(stored);
  const missing = wanted.filter((id) => !known.has(id));
  const inCopies = missing.length > 0 ? await findInCopies(database, scope, missing) : [];
  const unknown = missing.find((id) => !inCopies.includes(id));
  if (unknown !== undefined) throw noSuchMemory(scope, unknown);
  return missing;
}

function recordIds(database: Database, scope: string, ids: string[]): Promise<unknown> {
  const names = [PLACES.scope(scope), ...ids.map((id) => PLACES.id({ scope, id }))];
  return database.write([scope], ({ forgotten }) => forgotten.add(names.map((name) => ({ name, time: 0 }))));
}

function readEchoes(database: Database, scope: string, ids: string[], lost: Version[]): Promise<Listed[]> {
  const gone = new Set(lost.map(({ memory }) => memory.id));
  return database.read(async (reader) => {
    const echoes: Listed[] = [];
    for (const id of ids.filter((each) => !gone.has(each))) {
      if (echoes.length === MOST_ECHOES) break;
      const memory = await reader.get(scope, id);
      if (memory && !WIKI_KINDS.includes(memory.kind)) echoes.push(listed(memory));
    }
    return echoes;
  });
}

function listed({ id, at, speaker, thread, tags, pinned, text }: Listed): Listed {
  return { id, at, speaker, thread, tags, pinned, text: excerpt(text, LISTED_CHARACTERS) };
}
