import { discardOutdated } from "../compile/kept.ts";
import { refreshIndex } from "../reading/indexing.ts";
import { remove } from "../sources/admit.ts";
import { type Withdrawal, withdrawForgotten } from "../sources/outdated.ts";
import { messageFor } from "../vault/books.ts";
import type { VaultState } from "../vault/state.ts";
import type { OpenedWiki } from "../wiki.ts";

/** Removes a source from the live vault, and every sentence that only it supported. */
export async function removeSource(wiki: OpenedWiki, named: string): Promise<Withdrawal> {
  const [withdrawal] = await commitWithdrawals(wiki, async (vaultState) => {
    const source = vaultState.sourceNamed(named);
    return [{ source, withdrawn: await remove(vaultState, source) }];
  });
  return withdrawal;
}

/** Removes the forgotten messages of threads, and every sentence that only they supported. */
export function removeForgotten(wiki: OpenedWiki): Promise<Withdrawal[]> {
  return commitWithdrawals(wiki, (vaultState) => withdrawForgotten(wiki, vaultState));
}

async function commitWithdrawals(
  wiki: OpenedWiki,
  take: (vaultState: VaultState) => Promise<Withdrawal[]>,
): Promise<Withdrawal[]> {
  const { vault } = wiki;
  const withdrawals = await vault.edit(async (vaultState) => {
    const taken = await take(vaultState);
    await discardOutdated(vault, vaultState);
    await vault.land(
      vaultState,
      messageFor(
        "Withdraw",
        taken.map(({ source }) => source),
      ),
    );
    return taken;
  });
  await refreshIndex(wiki);
  return withdrawals;
}
