/** Drafts that could not be published yet. Each is a branch, which a person can check out and correct. */
import { BethinkError } from "../../../core/errors.ts";
import { parseJson } from "../../../formats/json.ts";
import { describeFinding, type Finding, worstFirst } from "../gates/finding.ts";
import { messageFor } from "../vault/books.ts";
import { writeCommits } from "../vault/commits.ts";
import { AUTHOR } from "../vault/git.ts";
import { notePath, raise } from "../vault/inbox.ts";
import type { VaultState } from "../vault/state.ts";
import type { Vault } from "../vault/vault.ts";
import { type Draft, isCurrent } from "./draft.ts";

const BRANCHES = "refs/heads/bethink/";
const DRAFT_FILE = ".bethink/draft.json";
const FINDINGS_IN_NOTE = 20;

export interface SavedDraft extends Omit<Draft, "vaultState" | "sources"> {
  /** A waiting draft goes on with the next compile. The others wait for a person. */
  status: "waiting" | "held" | "conflict";
  why: string;
  findings: Finding[];
  base: string;
  /** The run that saved it last. Drafts from the first release name none. */
  run?: string;
}

export function branchOf(id: string): string {
  return BRANCHES + id;
}

export async function keptDrafts({ git }: Vault): Promise<SavedDraft[]> {
  const branches = (await git.run(["for-each-ref", "--format=%(refname)%09%(committername)", BRANCHES]))
    .split("\n")
    .filter(Boolean)
    .map((line) => line.split("\t"));
  if (branches.length === 0) return [];
  const blobs = await git.blobs(branches.map(([branch]) => `${branch}:${DRAFT_FILE}`));
  return branches.map(([branch, committer], place) => {
    const saved = parseJson(blobs[place].toString(), `${DRAFT_FILE} of ${branch} is damaged`) as SavedDraft;
    return committer === AUTHOR.name ? saved : { ...saved, isCorrected: true };
  });
}

export async function keptDraft(vault: Vault, id: string): Promise<SavedDraft> {
  const kept = (await keptDrafts(vault)).find(({ batch }) => batch.id === id);
  if (kept) return kept;
  throw new BethinkError(
    "not_found",
    `There is no held draft ${JSON.stringify(id)}. \`bethink wiki held\` lists them.`,
  );
}

/** Loads a saved draft from the tip of its branch, including any corrections made there. */
export async function reopen(
  vault: Vault,
  { batch, base, date, writer, reviewer, reason, isCorrected, findings }: SavedDraft,
): Promise<Draft> {
  const tip = await vault.tree(await vault.git.run(["rev-parse", branchOf(batch.id)]));
  const vaultState = await vault.at(base);
  const changed = tip.differencesFrom(vaultState.files).filter((path) => path !== DRAFT_FILE);
  await Promise.all(changed.map(async (path) => vaultState.files.write(path, await tip.bytes(path))));
  const sources = batch.members.map(({ key }) => vaultState.sourceNamed(key));
  return { batch, vaultState, sources, date, writer, reviewer, reason, isCorrected, findings };
}

/** Saves a draft as a branch, and adds a note to the inbox if the draft needs a person's attention. */
export function keep(
  vault: Vault,
  draft: Draft,
  outcome: Pick<SavedDraft, "status" | "why" | "findings" | "run">,
): Promise<void> {
  const { vaultState, sources, ...about } = draft;
  const { id } = draft.batch;
  const kept: SavedDraft = {
    ...about,
    ...outcome,
    findings: worstFirst(outcome.findings),
    base: vaultState.files.commit,
  };
  return vault.edit(async (live) => {
    // An outdated draft is not saved, because it may quote text that was since removed or forgotten.
    if (!isCurrent(draft.batch, live)) return;
    const commit = vaultState.files.asCommit(messageFor("Draft", sources));
    const files = new Map(commit.files).set(DRAFT_FILE, Buffer.from(`${JSON.stringify(kept, null, 2)}\n`));
    await writeCommits(vault.git, branchOf(id), [{ ...commit, files }]);
    dropNote(live, id);
    if (kept.status !== "waiting") {
      const title = `Held: ${sources.map((source) => source.title).join(", ")}`;
      const keys = sources.map(({ key }) => key);
      raise(
        live,
        { kind: "held", title, text: formatHeldNote(kept), date: draft.date, batch: id, sources: keys },
        noteName(id),
      );
    }
    await vault.land(live, messageFor("Hold", sources));
  });
}

/** Deletes a saved draft, which makes its sources pending again. */
export function abandon(vault: Vault, id: string): Promise<void> {
  return vault.edit(async (live) => {
    await discard(vault, live, id);
    await vault.land(live, `Abandon the draft ${id}`);
  });
}

/** Deletes a draft's branch and inbox note. The caller must be inside `edit`, and must land `live`. */
export async function discard(vault: Vault, live: VaultState, id: string): Promise<void> {
  dropNote(live, id);
  await vault.git.run(["update-ref", "-d", branchOf(id)]);
}

/** Discards the drafts of sources that have since changed or gone. */
export async function discardOutdated(vault: Vault, live: VaultState): Promise<void> {
  for (const { batch } of await keptDrafts(vault))
    if (!isCurrent(batch, live)) await discard(vault, live, batch.id);
}

function dropNote({ files }: VaultState, id: string): void {
  files.delete(notePath(noteName(id)));
}

function noteName(id: string): string {
  return `Held ${id}`;
}

function formatHeldNote({ batch: { id }, why, findings, base }: SavedDraft): string {
  const more = findings.length > FINDINGS_IN_NOTE ? `And ${findings.length - FINDINGS_IN_NOTE} more.` : "";
  return [
    why,
    `The draft is on the branch bethink/${id}, which began at ${base.slice(0, 12)}. See it with: bethink wiki held show ${id}`,
    findings
      .slice(0, FINDINGS_IN_NOTE)
      .map((finding) => `- ${describeFinding(finding)}`)
      .join("\n"),
    more,
  ]
    .filter(Boolean)
    .join("\n\n");
}
