import * as z from "zod/mini";
import { BethinkError } from "../../../core/errors.ts";
import { LIMITS } from "../../../core/limits.ts";
import { redactionNotices } from "../../../display/wording.ts";
import type { CommandGroup } from "../../../operations/command.ts";
import { HEADINGS } from "../../../operations/command.ts";
import { localOnly, name, optional, path, scope, text } from "../../../operations/fields.ts";
import { operation } from "../../../operations/operation.ts";
import type { Database } from "../../../store/database.ts";
import { renderAdded, renderPurged, renderRemoved, renderUndone } from "../render.ts";
import { HELP, loadWiki, ON_VAULT, onVault, wikiFields, wikiOnly } from "./fields.ts";

const source = name.check(z.describe("The source's name, key or origin, or the path of its original."));

export const wikiGroup: CommandGroup = {
  usage: "wiki",
  summary: "compile sources into a Markdown wiki whose every sentence is cited and checked",
  heading: HEADINGS.build,
  examples: [
    "bethink wiki init --vault ~/wiki",
    "bethink wiki add papers/ https://example.com/post",
    "bethink wiki compile",
    'bethink wiki search "who built the bridge?"',
  ],
  fields: { vault: optional(name, "The wiki's folder. By default the one you are in, or else the scope's.") },
};
export const heldGroup: CommandGroup = {
  usage: "wiki held",
  summary: "list, show, retry or abandon drafts that were not published",
  heading: HELP.care,
};
export const inboxGroup: CommandGroup = {
  usage: "wiki inbox",
  summary: "list or resolve the notes that wait for you",
  heading: HELP.care,
};

export const initWiki = operation({
  name: "wiki-init",
  description:
    "Makes a folder a vault, if it is not one, and attaches it to the scope, whose recall then finds its pages.",
  input: z.strictObject({
    scope,
    vault: path.check(z.describe("The vault's folder.")),
    also: optional(z.array(name).check(z.maxLength(LIMITS.scopes)), "Other scopes to share all of it with."),
  }),
  access: "write",
  local: true,
  async handle({ scope, also = [], vault: folder }, { services }) {
    const { initVault, share, openWiki, refreshIndex } = await import("../index.ts");
    const { vault, created } = await initVault(folder);
    await share(services.database, vault, [scope, ...also]);
    const wiki = await openWiki(services, scope);
    await refreshIndex(wiki);
    return { vault: vault.root, created, scopes: wiki.scopes };
  },
  command: {
    usage: "wiki init [folder]",
    summary: "make a vault, and attach it to the scope",
    heading: HELP.build,
    fields: { folder: optional(name, "The same as --vault: ./wiki by default.") },
    store: "create",
    prepare: (given) => ({ ...given, vault: given.folder ?? given.vault ?? "wiki" }),
  },
  print: ({ vault, created, scopes }) =>
    `${created ? "Made a vault in" : "Found the vault in"} ${vault}, attached to ${scopes.join(", ")}.\n` +
    "Add sources with `bethink wiki add`, then run `bethink wiki compile`.",
});

export const detachWiki = operation({
  name: "wiki-detach",
  description:
    "Takes a vault's pages out of the scope's recall. The vault's folder, if it is still there, is not touched.",
  input: wikiOnly,
  access: "write",
  local: true,
  async handle({ scope, vault: folder }, { services: { database } }) {
    const { listVaults, detach, dropIndex, indexCollection, vaultId, isVault, trackVault } = await import(
      "../index.ts"
    );
    const { Vault } = await import("../vault/vault.ts");
    const present = folder !== undefined && isVault(folder) ? new Vault(folder) : undefined;
    if (present) await trackVault(database, present);
    const named = present?.root ?? folder;
    const vault = (await listVaults(database, scope)).find((root) => root === (named ?? root));
    if (vault === undefined)
      throw new BethinkError("not_found", `The scope ${JSON.stringify(scope)} has no such vault.`);
    await dropIndex(database, indexCollection(scope, vaultId(vault)));
    await detach(database, scope, vault);
    return { vault, scope };
  },
  command: {
    ...onVault("detach", "take the vault's pages out of the scope's recall", HELP.care),
    defaultScope: undefined,
  },
  print: ({ vault, scope }) => `Detached ${vault} from ${scope}.`,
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
    const { wiki, addSources, redactCommitted, requireAttached, refreshIndex } = await loadWiki(
      { scope, vault },
      context,
    );
    const { database } = context.services;
    // Forgetting in a scope reaches only the vaults that are attached to it.
    if (threads.length > 0) requireAttached(wiki);
    await redactCommitted(wiki.vault);
    const added = await addSources(
      wiki.vault,
      database,
      { ...wanted, threads: threads.map((name) => ({ scope, name })) },
      context,
    );
    await refreshIndex(wiki);
    return added;
  },
  command: {
    ...onVault("add [places...]", "add sources: Markdown, text, HTML, PDF, DOCX or subtitles", HELP.build),
    examples: [
      "bethink wiki add report.pdf notes/",
      "pbpaste | bethink wiki add - --name Minutes",
      "bethink wiki add --thread launch",
    ],
    fields: { name: optional(name, "A file name for the text on stdin, which - stands for.") },
    flags: { threads: "--thread <name>", texts: false },
    async prepare({ places = [], ...given }, { flags, readText }) {
      const dash = places.find((place) => place === "-");
      const readsStdin = dash || (places.length === 0 && !given.threads);
      const texts = readsStdin ? [{ text: await readText(dash), name: given.name }] : [];
      const named = places.filter((place) => place !== "-");
      return ON_VAULT.prepare({ ...given, texts, places: named.length > 0 ? named : undefined }, { flags });
    },
  },
  print: renderAdded,
  notices: ({ sources, refused, redacted }) => [
    ...redactionNotices(redacted),
    ...sources.flatMap(({ notice }) => notice ?? []),
    ...refused.map(({ reason }) => `error: ${reason}`),
  ],
  exitStatus: ({ refused }) => refused.length > 0 && "failed",
});

export const removeFromWiki = operation({
  name: "wiki-remove",
  description:
    "Takes a source out of the vault, with every sentence that rested only on it. Git's history keeps both.",
  input: z.strictObject({ ...wikiFields, source }),
  access: "write",
  async handle(input, context) {
    const { wiki, removeSource } = await loadWiki(input, context);
    const { source, withdrawn } = await removeSource(wiki, input.source);
    return { key: source.key, name: source.name, withdrawn };
  },
  command: onVault(
    "remove <source>",
    "take a source out, with the sentences that rested only on it",
    HELP.care,
  ),
  print: renderRemoved,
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
    const { wiki, purge, redactCommitted, refreshIndex } = await loadWiki(input, context);
    await redactCommitted(wiki.vault);
    await refreshIndex(wiki);
    const purged = await purge(wiki.vault, input.source, context.signal);
    await eraseCompiles(context.services.database, [...new Set([wiki.scope, ...wiki.scopes])]);
    await context.services.scrubbing.scrub();
    return purged;
  },
  command: onVault("purge <source>", "rewrite git's history without a removed source, for good", HELP.care),
  print: renderPurged,
});

/** Erases the wiki's runs, because their journals quote the sources and refer to purged commits. */
function eraseCompiles(database: Database, scopes: string[]): Promise<void> {
  return database.write(scopes, async ({ journal }) => {
    const runs = await journal.runs({ scopes, prefixes: [] }, { limit: Number.MAX_SAFE_INTEGER });
    for (const { id, kind } of runs) if (kind.startsWith("wiki-")) await journal.eraseRun(id);
  });
}

export const undoInWiki = operation({
  name: "wiki-undo",
  description: "Takes back the latest published batch, in a new commit. Its sources are pending again.",
  input: wikiOnly,
  access: "write",
  async handle(input, context) {
    const { wiki, undo } = await loadWiki(input, context);
    return undo(wiki);
  },
  command: onVault("undo", "take back the latest published batch", HELP.care),
  print: renderUndone,
});

export const resolveInWiki = operation({
  name: "wiki-inbox-resolve",
  description: "Takes a note out of the inbox.",
  input: z.strictObject({ ...wikiFields, id: name.check(z.describe("The id of the note.")) }),
  access: "write",
  async handle({ id, ...where }, context) {
    const { wiki, resolveNote } = await loadWiki(where, context);
    await resolveNote(wiki.vault, id);
    return { id };
  },
  command: onVault("inbox resolve <id...>", "take a note out of the inbox"),
  print: ({ id }) => `Resolved ${id}.`,
});

export const abandonInWiki = operation({
  name: "wiki-held-abandon",
  description: "Deletes a held draft. Its sources are pending again.",
  input: z.strictObject({ ...wikiFields, id: name.check(z.describe("The id of the draft.")) }),
  access: "write",
  async handle({ id, ...where }, context) {
    const { wiki, keptDraft, abandon, settleRuns } = await loadWiki(where, context);
    await abandon(wiki.vault, (await keptDraft(wiki.vault, id)).batch.id);
    await settleRuns(wiki);
    return { id };
  },
  command: onVault("held abandon <id>", "delete a draft, whose sources are then pending"),
  print: ({ id }) => `Abandoned ${id}. Its sources are pending.`,
});

export const pauseWiki = operation({
  name: "wiki-pause",
  description: "Keeps every compile of the vault from starting another batch.",
  input: wikiOnly,
  access: "write",
  async handle(input, context) {
    const { wiki, setControl, controlsOf } = await loadWiki(input, context);
    setControl(wiki.vault, "paused");
    return controlsOf(wiki.vault);
  },
  command: onVault("pause", "keep compiles from starting another batch", HELP.care),
  print: () => "Paused. `bethink wiki resume` lifts that.",
});

export const resumeWiki = operation({
  name: "wiki-resume",
  description: "Lifts a pause, and ends the cooldown that follows a reviewer's failure.",
  input: wikiOnly,
  access: "write",
  async handle(input, context) {
    const { wiki, clearControls, controlsOf } = await loadWiki(input, context);
    clearControls(wiki.vault);
    return controlsOf(wiki.vault);
  },
  command: onVault("resume", "lift a pause or a cooldown", HELP.care),
  print: () => "Resumed. `bethink wiki compile` goes on.",
});
