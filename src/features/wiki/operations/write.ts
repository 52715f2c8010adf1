import * as z from "zod/mini";
import { BethinkError } from "../../../core/errors.ts";
import { LIMITS } from "../../../core/limits.ts";
import { localOnly, name, optional, path, scope, text } from "../../../operations/fields.ts";
import { operation } from "../../../operations/operation.ts";
import type { Database } from "../../../store/database.ts";
import { onWiki, opened, wikiFields, wikiOnly } from "./fields.ts";

const source = name.check(z.describe("The source's name, key or origin, or the path of its original."));

export const initWiki = operation({
  name: "wiki-init",
  description:
    "Makes a folder a vault, if it is not one, and attaches it to the scope, whose recall then finds its pages.",
  input: z.strictObject({
    scope,
    vault: path.check(z.describe("The vault's folder.")),
    also: optional(z.array(name).check(z.maxLength(LIMITS.scopes)), "Other scopes to attach it to as well."),
  }),
  access: "write",
  local: true,
  async handle({ scope, also = [], vault: folder }, { services }) {
    const { initVault, attach, openWiki, refreshIndex } = await import("../index.ts");
    const { vault, created } = await initVault(folder);
    for (const each of [scope, ...also]) await attach(services.database, each, vault.root);
    const wiki = await openWiki(services, scope);
    await refreshIndex(wiki);
    return { vault: vault.root, created, scopes: wiki.scopes };
  },
});

export const detachWiki = operation({
  name: "wiki-detach",
  description:
    "Takes a vault's pages out of the scope's recall. The vault's folder, if it is still there, is not touched.",
  input: wikiOnly,
  access: "write",
  local: true,
  async handle({ scope, vault: folder }, { services: { database } }) {
    const { vaultsOf, detach, dropIndex, shelfOf, vaultId, isVault } = await import("../index.ts");
    const { realpathSync } = await import("node:fs");
    const named = folder !== undefined && isVault(folder) ? realpathSync(folder) : folder;
    const vault = (await vaultsOf(database, scope)).find((root) => root === (named ?? root));
    if (vault === undefined)
      throw new BethinkError("not_found", `The scope ${JSON.stringify(scope)} has no such vault.`);
    await dropIndex(database, shelfOf(scope, vaultId(vault)));
    await detach(database, scope, vault);
    return { vault, scope };
  },
});

export const addToWiki = operation({
  name: "wiki-add",
  description:
    "Copies sources into the vault for the next compile. What comes again from the same file, URL or thread is " +
    "updated. One that cannot be read is refused by name, and the others go on.",
  input: z.strictObject({
    ...wikiFields,
    places: localOnly(optional(z.array(name), "Files, folders and URLs.")),
    allowPrivate: localOnly(optional(z.boolean(), "Let a URL lead to a loopback or private address.")),
    texts: optional(
      z.array(z.strictObject({ text, name: z.optional(name) })),
      "Texts, each with a file name if its format is not Markdown.",
    ),
    threads: optional(z.array(name), "Remembered threads of the scope."),
  }),
  access: "write",
  async handle({ scope, vault, threads = [], ...wanted }, context) {
    const { wiki, addSources, attach, refreshIndex } = await opened({ scope, vault }, context);
    const { database } = context.services;
    // Forgetting in a scope reaches only the vaults that are attached to it.
    if (threads.length > 0 && !wiki.scopes.includes(scope)) await attach(database, scope, wiki.vault.root);
    const added = await addSources(
      wiki.vault,
      database,
      { ...wanted, threads: threads.map((name) => ({ scope, name })) },
      context,
    );
    if (added.sources.some(({ withdrawn }) => withdrawn > 0)) await refreshIndex(wiki);
    return added;
  },
});

export const removeFromWiki = operation({
  name: "wiki-remove",
  description:
    "Takes a source out of the vault, with every sentence that rested only on it. Git's history keeps both.",
  input: z.strictObject({ ...wikiFields, source }),
  access: "write",
  async handle(input, context) {
    const { wiki, removeSource } = await opened(input, context);
    const { source, withdrawn } = await removeSource(wiki, input.source);
    return { key: source.key, name: source.name, withdrawn };
  },
});

export const purgeFromWiki = operation({
  name: "wiki-purge",
  description:
    "Rewrites the vault's git history without a removed source, or without what a corrected one no longer says. " +
    "Held drafts are abandoned, and the journals of earlier compiles erased. It cannot be undone.",
  input: z.strictObject({ ...wikiFields, source }),
  access: "write",
  local: true,
  async handle(input, context) {
    const { wiki, purge } = await opened(input, context);
    const purged = await purge(wiki.vault, input.source, context.signal);
    await eraseCompiles(context.services.database, wiki.scopes);
    await context.services.scrubbing.scrub();
    return purged;
  },
});

/** Their replies quote the sources, and their drafts begin at commits that are no more. */
function eraseCompiles(database: Database, scopes: string[]): Promise<void> {
  return database.write(async ({ journal }) => {
    const runs = await journal.runs({ scopes, prefixes: [] }, { limit: Number.MAX_SAFE_INTEGER });
    for (const { id, kind } of runs) if (kind.startsWith("wiki-")) await journal.eraseRun(id);
  });
}

export const undoInWiki = onWiki(
  "wiki-undo",
  "write",
  "Takes back the latest published batch, in a new commit. Its sources are pending again.",
  ({ wiki, undo }) => undo(wiki),
);

export const resolveInWiki = operation({
  name: "wiki-inbox-resolve",
  description: "Takes a note out of the inbox.",
  input: z.strictObject({ ...wikiFields, id: name.check(z.describe("The id of the note.")) }),
  access: "write",
  async handle({ id, ...where }, context) {
    const { wiki, resolveNote } = await opened(where, context);
    await resolveNote(wiki.vault, id);
    return { id };
  },
});

export const abandonInWiki = operation({
  name: "wiki-held-abandon",
  description: "Deletes a held draft. Its sources are pending again.",
  input: z.strictObject({ ...wikiFields, id: name.check(z.describe("The id of the draft.")) }),
  access: "write",
  async handle({ id, ...where }, context) {
    const { wiki, keptDraft, abandon } = await opened(where, context);
    await abandon(wiki.vault, (await keptDraft(wiki.vault, id)).batch.id);
    return { id };
  },
});

export const pauseWiki = onWiki(
  "wiki-pause",
  "write",
  "Keeps every compile of the vault from starting another batch.",
  ({ wiki, setControl, controlsOf }) => {
    setControl(wiki.vault, "paused");
    return controlsOf(wiki.vault);
  },
);

export const resumeWiki = onWiki(
  "wiki-resume",
  "write",
  "Lifts a pause, and ends the cooldown that follows a reviewer's failure.",
  ({ wiki, clearControls, controlsOf }) => {
    clearControls(wiki.vault);
    return controlsOf(wiki.vault);
  },
);
