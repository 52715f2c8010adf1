/** The records that say which memories index which page of a vault. */
import type { Writer } from "../../../store/database.ts";
import type { RecordCollection } from "../../../store/records.ts";

/** The store's record of an indexed page. */
export interface Indexed {
  blob: string;
  version?: number;
  /** Set if the page cites a message, to a digest of which messages the vault's threads held. */
  threads?: string;
  passages: { id: string; digest: string; from: number; to: number }[];
}

export function indexCollection(scope: string, vaultId: string): RecordCollection {
  return { scope, collection: `wiki-pages/${vaultId}` };
}

/** Hands a scope's index to another vault id. Its pages count as changed, so the next refresh indexes them again. */
export async function moveIndex({ records }: Writer, scope: string, from: string, to: string): Promise<void> {
  const [source, target] = [indexCollection(scope, from), indexCollection(scope, to)];
  for (const { key: page, value } of await records.list<Indexed>(source)) {
    const present = (await records.get<Indexed>(target, page))?.passages ?? [];
    await records.put(target, page, { blob: "", passages: [...present, ...value.passages] });
    await records.delete(source, page);
  }
}
