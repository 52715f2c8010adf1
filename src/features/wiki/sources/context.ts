import type { Cited, VaultState } from "../vault/state.ts";

/**
 * Returns these passages in their sources' order, each with the heading that it stands under and with
 * `around` passages on either side, which often supply its subject.
 */
export async function withContext(vaultState: VaultState, passages: Cited[], around = 1): Promise<Cited[]> {
  const wanted = new Set(passages.map(({ citation }) => citation));
  const sources = new Map(passages.map(({ source }) => [source.key, source]));
  const texts = await Promise.all([...sources.values()].map((source) => vaultState.passagesOf(source)));
  return texts.flatMap((all) => {
    const kept = new Set<Cited | undefined>();
    let heading: Cited | undefined;
    for (const [place, passage] of all.entries()) {
      if (/^#+ /.test(passage.text)) heading = passage;
      if (!wanted.has(passage.citation)) continue;
      for (const each of [heading, ...all.slice(Math.max(place - around, 0), place + around + 1)])
        kept.add(each);
    }
    return all.filter((passage) => kept.has(passage));
  });
}
