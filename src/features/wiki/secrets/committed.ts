/**
 * Deals with credentials that git already holds: those from an earlier release, from a time when redaction was
 * off, or from the owner's own commits.
 */
import { posix } from "node:path";
import { redact } from "../../../memory/redact.ts";
import { discardOutdated } from "../compile/kept.ts";
import type { Finding } from "../gates/finding.ts";
import { admit, freeRawPath, remove, revise } from "../sources/admit.ts";
import { surveyRaw } from "../sources/dropped.ts";
import { INSTRUCTIONS, RAW, UNPURGED } from "../vault/layout.ts";
import { type Source, textPath, type VaultState } from "../vault/state.ts";
import type { Vault } from "../vault/vault.ts";
import { readRedacted } from "./files.ts";
import { mergeRedactions, redactMarkdown } from "./markdown.ts";

/** Takes credentials out of the sources that were never checked, and out of the pages that quote them. */
export async function redactCommitted(vault: Vault): Promise<void> {
  if (!vault.redacts) return;
  await vault.edit(async (before) => {
    const exposed: Source[] = [];
    const unchecked = [...before.sources.values()].filter(({ redacted }) => redacted === undefined);
    for (const source of unchecked) if (await isExposed(vault, before, source)) exposed.push(source);
    const owners = exposed.filter(isDropped).map(({ raw }) => raw);
    for (const path of surveyRaw(before).unread)
      if (await holdsCredential(vault, before, path)) owners.push(path);
    if (unchecked.length + owners.length === 0) return;

    await vault.untrack(owners);
    const live = await vault.at();
    for (const source of unchecked) live.sources.set(source.key, { ...source, redacted: [] });
    for (const source of exposed) await replaceByRedacted(live, source);
    await setUnpurged(live, (keys) => [...keys, ...exposed.map(({ key }) => key)]);
    await discardOutdated(vault, live);
    await vault.land(live, "Check the sources for credentials");
  });
}

/** Changes the list of the sources whose credentials are gone from the vault's files, but not from its history. */
export async function setUnpurged(
  vaultState: VaultState,
  change: (keys: string[]) => string[],
): Promise<void> {
  const keys = change(await listUnpurged(vaultState));
  vaultState.files.write(UNPURGED, keys.length > 0 ? `${keys.join("\n")}\n` : undefined);
}

/** Says where the vault holds credentials, and how to remove them. `handWritten` are pages with a person's text. */
export async function findCredentials(
  vault: Vault,
  vaultState: VaultState,
  handWritten: string[],
): Promise<Finding[]> {
  if (!vault.redacts) return [];
  const findings: Finding[] = [];
  const report = (severity: Finding["severity"], page: string | undefined, message: string): void =>
    void findings.push({ severity, rule: "credential", page, message });
  for (const source of vaultState.sources.values()) {
    if (source.redacted !== undefined || !(await isExposed(vault, vaultState, source))) continue;
    const fix = `Run \`bethink wiki compile\` to redact it, and then \`bethink wiki purge ${source.key}\`.`;
    report("error", textPath(source), `The source holds a credential. ${fix}`);
  }
  for (const key of await listUnpurged(vaultState))
    report("error", undefined, `Git's history holds a credential. Run \`bethink wiki purge ${key}\`.`);
  const committed = vaultState.files.base();
  for (const path of new Set([INSTRUCTIONS, ...handWritten, ...vaultState.changedPages()])) {
    if (!(await holdsCredential(vault, vaultState, path))) continue;
    if ((await redactMarkdown(await committed.read(path))).cuts.length > 0)
      report(
        "error",
        path,
        "It holds a credential. Take it out, and rewrite git's history with a tool of your own.",
      );
    else report("warning", path, "It holds a credential, which is left out of git. Take it out.");
  }
  return findings;
}

async function listUnpurged({ files }: VaultState): Promise<string[]> {
  return (await files.read(UNPURGED)).split("\n").filter(Boolean);
}

function isDropped({ origin }: Source): boolean {
  return origin.startsWith(RAW);
}

async function holdsCredential(vault: Vault, { files }: VaultState, path: string): Promise<boolean> {
  const bytes = await files.bytes(path);
  return bytes !== undefined && (await vault.findRedactedForm(path, bytes)) !== undefined;
}

async function isExposed(vault: Vault, vaultState: VaultState, source: Source): Promise<boolean> {
  const passages = (await vaultState.passagesOf(source)).map(({ text }) => text).join("\n\n");
  for (const text of [source.origin, source.title, passages])
    if ((await redactMarkdown(text)).cuts.length > 0) return true;
  return holdsCredential(vault, vaultState, source.raw);
}

/** A source whose title, origin or file name held a credential is added anew, so that a purge takes all of it. */
async function replaceByRedacted(live: VaultState, source: Source): Promise<void> {
  const [title, origin] = [await redact(source.title), await redact(source.origin)];
  // A dropped file is no longer tracked. Its redacted copy is taken in as a new source.
  const bytes = await live.files.bytes(source.raw);
  const file = bytes && (await readRedacted(bytes, { name: source.raw }));
  if (!file) return void (await remove(live, { ...source, title: title.text }));
  const incoming = {
    ...source,
    ...file,
    document: { ...file.document, title: title.text },
    origin: origin.text,
    redacted: mergeRedactions(file.redacted, origin.redacted),
  };
  const raw =
    file.name === source.raw
      ? source.raw
      : freeRawPath(live, posix.basename(file.name), `${posix.dirname(source.raw)}/`);
  if (title.text === source.title && origin.text === source.origin && file.name.startsWith(source.raw))
    return void (await revise(live, source, incoming, raw));
  await remove(live, { ...source, title: title.text });
  admit(live, incoming, raw);
}
