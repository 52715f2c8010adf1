/** Handles the files that a person added, changed, moved or deleted in raw/. */
import { redactionNotices } from "../../../display/wording.ts";
import { isDocument, readDocument } from "../../../formats/documents/index.ts";
import { ASSETS, RAW } from "../vault/layout.ts";
import { type Source, textPath, type VaultState } from "../vault/state.ts";
import type { Vault } from "../vault/vault.ts";
import { ASSET, type Refusal, unlessRefused } from "./add.ts";
import { admit, remove, revise, withProvenance } from "./admit.ts";

export interface RawChanges {
  /** Paths of files that the ledger lacks, or has in another version. */
  unread: string[];
  /** Sources whose original is no longer where it was. */
  missing: Source[];
}

export function surveyRaw({ files, sources }: VaultState): RawChanges {
  const hashes = new Map([...sources.values()].map(({ raw, hash }) => [raw, hash]));
  const isAsset = (path: string): boolean =>
    path.startsWith(ASSETS) || /\/(\.|~\$)/.test(path) || (ASSET.test(path) && !isDocument(path));
  return {
    unread: files.under(RAW).filter((path) => hashes.get(path) !== files.idOf(path) && !isAsset(path)),
    missing: [...sources.values()].filter(({ raw }) => !files.has(raw)),
  };
}

/** Brings the ledger in line with raw/, whose committed files `redactCommitted` has checked for credentials. */
export async function takeInDropped(
  vault: Vault,
  vaultState: VaultState,
): Promise<{ changed: Source[]; refused: Refusal[]; notices: string[] }> {
  const { files, sources } = vaultState;
  const { unread, missing } = surveyRaw(vaultState);
  const [changed, refused, notices]: [Source[], Refusal[], string[]] = [[...missing], [], []];
  for (const source of missing) {
    const place = unread.findIndex((path) => files.idOf(path) === source.hash);
    if (place < 0) await remove(vaultState, source);
    else await move(vaultState, { ...source, raw: unread.splice(place, 1)[0] });
  }
  const copies = vault.copies();
  for (const path of unread) {
    const bytes = (await files.bytes(path)) ?? Buffer.alloc(0);
    for (const document of await unlessRefused(path, refused, () => readDocument(bytes, { name: path }))) {
      const known = [...sources.values()].find(({ raw }) => raw === path);
      const redacted = vault.redacts ? (copies.redactedFrom(path) ?? []) : undefined;
      const incoming = { bytes, document, origin: path, redacted };
      if (known) await revise(vaultState, known, incoming);
      changed.push(known ?? admit(vaultState, incoming, path));
      if (redacted?.length) {
        const where = `${path} is a redacted copy. Your file is unchanged, and is left out of git.`;
        notices.push([where, ...redactionNotices(redacted)].join(" "));
      }
      if (document.notice) notices.push(document.notice);
    }
  }
  return { changed, refused, notices };
}

async function move({ files, sources }: VaultState, source: Source): Promise<void> {
  sources.set(source.key, source);
  files.write(textPath(source), withProvenance(await files.read(textPath(source)), source));
}
