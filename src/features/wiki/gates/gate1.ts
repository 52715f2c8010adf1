/** Gate 1 checks the structure of what a draft changes. `lint` checks the existing content. */
import type { Draft } from "../compile/draft.ts";
import { findNamesake, loadNames } from "../pages/aliases.ts";
import { citationsIn } from "../pages/inline.ts";
import { FOLDERS, INBOX, INDEX, isPage, isWellPlaced, LOG } from "../vault/layout.ts";
import { keyOf, type VaultState } from "../vault/state.ts";
import type { Tree } from "../vault/tree.ts";
import { findChanges, placeOf } from "./changes.ts";
import { duplicateFinding, type Finding } from "./finding.ts";
import { Structure } from "./structure.ts";

const LONG_PAGE = 200_000;

export async function gate1(draft: Draft): Promise<Finding[]> {
  const { vaultState } = draft;
  const { files } = vaultState;
  const base = files.base();
  const structure = new Structure(vaultState);
  const present = vaultState.changedPages().filter((page) => files.has(page));
  const [texts, before] = await Promise.all([files.readAll(present), base.readAll(present)]);
  const { added, removed } = await findChanges(draft);
  const labels = [...texts].map(async ([page, text]) => {
    const cited = citationsIn(text).flatMap((citation) => vaultState.sources.get(keyOf(citation)) ?? []);
    return structure.labels(page, text, before.get(page) ?? "", [...new Set([...draft.sources, ...cited])]);
  });
  const created = present.filter((page) => !base.has(page));
  const placement = await structure.placement(created);
  const isUnreported = (page: string): boolean => !placement.some((finding) => finding.page === page);
  return [
    ...files
      .changed()
      .filter((path) => !isAllowed(path, base))
      .map(misplaced),
    ...(await logFindings(base, files)),
    ...placement,
    ...(draft.writer === null ? [] : await namesakeFindings(vaultState, created.filter(isUnreported))),
    ...[...texts].flatMap(([page, text]) => structure.page(page, text, before.get(page))),
    ...(await Promise.all([...labels, ...added.map((sentence) => structure.sentence(sentence))])).flat(),
    ...removed
      .filter(({ citations }) => citations.length === 0)
      .map(
        (sentence): Finding => ({
          severity: "error",
          rule: "hand-edit",
          message: "A person wrote this sentence. Put it back.",
          ...placeOf(sentence),
        }),
      ),
    ...[...texts]
      .filter(([, text]) => text.length > LONG_PAGE)
      .map(
        ([page]): Finding => ({
          severity: "warning",
          rule: "length",
          page,
          message: "The page is long enough to split.",
        }),
      ),
    ...(vaultState.changedPages().length === 0 && draft.reason === undefined ? [NO_CHANGE] : []),
  ];
}

const NO_CHANGE: Finding = {
  severity: "error",
  rule: "no-change",
  message: "The draft changes no page, and gives no reason. Write the pages, or finish with `nothingToAdd`.",
};

/** Reports each of these pages whose name or alias is that of another page, of any type. */
async function namesakeFindings(vaultState: VaultState, pages: string[]): Promise<Finding[]> {
  if (pages.length === 0) return [];
  const names = await loadNames(vaultState);
  return pages.flatMap((page) => {
    const other = findNamesake(names, names.get(page) ?? [], page);
    return other ? [duplicateFinding(page, other)] : [];
  });
}

function isAllowed(path: string, base: Tree): boolean {
  if (path.startsWith(INBOX)) return !base.has(path);
  return [INDEX, LOG].includes(path) || isWellPlaced(path) || (isPage(path) && base.has(path));
}

function misplaced(path: string): Finding {
  const places = Object.values(FOLDERS).map((folder) => `wiki/${folder}`);
  const message = `A draft may change only pages in ${places.join(", ")}, the index and the log, and add to the inbox.`;
  return { severity: "critical", rule: "path", page: path, message };
}

async function logFindings(base: Tree, files: Tree): Promise<Finding[]> {
  if (base.idOf(LOG) === files.idOf(LOG) || (await files.read(LOG)).startsWith(await base.read(LOG)))
    return [];
  return [{ severity: "critical", rule: "log", page: LOG, message: "The log may only be added to." }];
}
