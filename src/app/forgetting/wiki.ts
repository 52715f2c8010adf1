/** Extends forgetting to a scope's wikis. */
import { existsSync } from "node:fs";
import { messageOf } from "../../core/errors.ts";
import { shellWord } from "../../core/text/phrases.ts";
import { detach, listFormerVaults, listVaults } from "../../features/wiki/attachments.ts";
import { isPage } from "../../features/wiki/vault/layout.ts";
import type { Context } from "../../operations/operation.ts";
import type { ForgetReceipt, Remainder } from "./receipt.ts";

/** Erases, and then withdraws from the scope's vaults whatever rested on what was erased. */
export async function forgetWithWiki(
  { services, caller }: Context,
  { scope, ids, all }: { scope: string; ids: string[]; all: boolean },
  erase: () => Promise<ForgetReceipt>,
): Promise<ForgetReceipt> {
  const { database, scrubbing } = services;
  const former = (await listFormerVaults(database, scope)).filter((root) => all || existsSync(root));
  const roots = [...new Set([...(await listVaults(database, scope)), ...former])];
  if (roots.length === 0) return erase();

  const { openForForgetting, removeForgotten, dropIndex, indexCollection, vaultId, pagesBehind } =
    await import("../../features/wiki/index.ts");
  const pages = await pagesBehind(database, scope, ids);
  const receipt = await erase();
  const remains = pages.map(
    (page): Remainder => ({
      what: `${page} still says what its passage in the index did. ${isPage(page) ? "Edit it, or remove" : "Remove"} its source.`,
      command: `bethink wiki ${isPage(page) ? "sentences" : "remove"} ${shellWord(page)} --scope ${shellWord(scope)}`,
    }),
  );
  let withdrawn = 0;
  for (const root of roots) {
    const where = caller.local ? `--vault ${shellWord(root)}` : "--vault DIR";
    try {
      for (const each of await removeForgotten(await openForForgetting(services, scope, root))) {
        withdrawn += each.withdrawn;
        const what = "The vault's git history holds the text, and the sentences that rested on it.";
        remains.push({ what, command: `bethink wiki purge ${each.source.key} ${where}` });
      }
      if (!all) continue;
      await dropIndex(database, indexCollection(scope, vaultId(root)));
      await detach(database, scope, root, true);
      remains.push({
        what: "The vault is detached, and keeps its other sources and their pages.",
        command: `bethink wiki remove SOURCE ${where}`,
      });
    } catch (error) {
      const what = `A vault could not be reached, and may still quote what was forgotten. ${caller.local ? messageOf(error) : ""}`;
      remains.push({ what: what.trim(), command: `bethink wiki compile ${where}` });
    }
  }
  return { ...receipt, status: await scrubbing.scrub(), withdrawn, remains };
}
