/** The names that pages go by. A subject's other names are in `aliases`, where Obsidian reads them too. */
import { identityOf, isPage, nameOf, WIKI } from "../vault/layout.ts";
import type { VaultState } from "../vault/state.ts";
import type { Tree } from "../vault/tree.ts";
import { fieldsOf } from "./front-matter.ts";

/** Each page's name and then its aliases, by its path. */
export type Names = Map<string, string[]>;

/** The aliases at the commit that a draft began from, which are read once. */
const committed = new WeakMap<VaultState, Promise<Names>>();

export function aliasesIn(page: string): string[] {
  return [fieldsOf(page).aliases].flat().filter((alias) => typeof alias === "string");
}

export async function loadNames(vaultState: VaultState): Promise<Names> {
  const { files } = vaultState;
  const base = files.base();
  const before =
    committed.get(vaultState) ??
    base.holding("aliases:", [WIKI]).then((paths) => readAliases(base, paths.filter(isPage)));
  committed.set(vaultState, before);
  const aliases = new Map([...(await before), ...(await readAliases(files, vaultState.changedPages()))]);
  return new Map(vaultState.pages().map((page) => [page, [nameOf(page), ...(aliases.get(page) ?? [])]]));
}

/** Finds a page other than `except` that goes by one of the wanted names. */
export function findNamesake(names: Names, wanted: string[], except?: string): string | undefined {
  const identities = new Set(wanted.map(identityOf));
  for (const [page, own] of names)
    if (page !== except && own.some((name) => identities.has(identityOf(name)))) return page;
  return undefined;
}

async function readAliases(files: Tree, pages: string[]): Promise<Names> {
  return new Map([...(await files.readAll(pages))].map(([page, text]) => [page, aliasesIn(text)]));
}
