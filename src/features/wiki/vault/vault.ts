import { existsSync, lstatSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { hexDigest } from "../../../core/digest.ts";
import { BethinkError } from "../../../core/errors.ts";
import { decodeText, parseJson } from "../../../formats/json.ts";
import { checkOut, recoverCheckout } from "./checkout.ts";
import { writeCommits } from "./commits.ts";
import { Git } from "./git.ts";
import { FORMAT, MANAGED, STAMP } from "./layout.ts";
import { withLock } from "./lock.ts";
import { VaultState } from "./state.ts";
import { Snapshot, Tree } from "./tree.ts";

/** The ref that holds a new commit until it is checked out. */
export const NEXT = "refs/bethink/next";
const LOCK_TIMEOUT_MS = 120_000;

/** A wiki's folder and its git repository. */
export class Vault {
  readonly root: string;
  /** Identifies the vault where its path must not be shown. */
  readonly id: string;
  readonly git: Git;
  #latest: Snapshot | undefined;

  constructor(folder: string) {
    if (!isVault(folder)) {
      throw new BethinkError("not_found", `${folder} is not a vault. \`bethink wiki init\` makes one.`);
    }
    this.root = realpathSync(folder);
    this.id = vaultId(this.root);
    this.git = new Git(this.root);
    const stamp = join(this.root, STAMP);
    const { format } = Object(parseJson(decodeText(readFileSync(stamp), stamp), `${stamp} is not JSON`));
    if (format !== FORMAT) {
      const problem = `The vault is in format ${format}, and this release reads format ${FORMAT}.`;
      throw new BethinkError("invalid", `${problem} Upgrade bethink.`);
    }
  }

  /** Returns the path of a file that is local to this copy of the vault, and is never committed. */
  privatePath(name: string): string {
    return join(this.root, ".git", "bethink", name);
  }

  async tree(commit?: string): Promise<Tree> {
    const wanted = commit ?? (await this.git.run(["rev-parse", "HEAD"]));
    const snapshot = this.#latest?.commit === wanted ? this.#latest : await Snapshot.of(this.git, wanted);
    this.#latest = snapshot;
    return new Tree(snapshot);
  }

  /** The vault at a commit, by default the latest. */
  async at(commit?: string): Promise<VaultState> {
    return VaultState.of(await this.tree(commit));
  }

  /** The vault as its owner sees it now, with the uncommitted edits of these places. */
  async working(places: string[]): Promise<VaultState> {
    return VaultState.of(await this.workingFiles(places));
  }

  async workingFiles(places: string[]): Promise<Tree> {
    const [tree, edited] = await Promise.all([this.tree(), this.uncommitted(places)]);
    for (const path of edited) tree.write(path, this.#plainFile(path));
    return tree;
  }

  async uncommitted(places = MANAGED): Promise<string[]> {
    const status = await this.git.list([
      "status",
      "--porcelain",
      "-z",
      "-uall",
      "--no-renames",
      "--",
      ...places,
    ]);
    // A path that ends in a slash is another repository.
    return [...new Set(status.map((line) => line.slice(3)))].filter((path) => !path.endsWith("/"));
  }

  /** Runs `work` under the write lock, after recovering from any interrupted checkout. */
  exclusively<Result>(work: () => Promise<Result>): Promise<Result> {
    return withLock(this.privatePath("write.lock"), AbortSignal.timeout(LOCK_TIMEOUT_MS), async () => {
      await recoverCheckout(this);
      return work();
    });
  }

  /** Runs a change under the write lock. Hand edits are committed first, so the change builds on them. */
  edit<Result>(work: (vaultState: VaultState) => Promise<Result>): Promise<Result> {
    return this.exclusively(async () => {
      await this.#commitHandEdits();
      return work(await this.at());
    });
  }

  /** Commits the changes in `vaultState` and checks them out, all or none. Call it within `edit`. */
  async land(vaultState: VaultState, message: string, merged: string[] = []): Promise<string> {
    const { files } = vaultState;
    vaultState.saveLedger();
    if (files.changed().length === 0) return files.commit;
    const commit = await writeCommits(this.git, NEXT, [files.asCommit(message, merged)]);
    await checkOut(this, files.commit, commit);
    return commit;
  }

  async #commitHandEdits(): Promise<void> {
    const edited = await this.uncommitted();
    if (edited.length === 0) return;
    this.#requireSafeToCommit(edited);
    const paths = edited.join("\0");
    await this.git.run(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], `${paths}\0`);
    // What was staged and then put back is no longer a change.
    const staged = await this.git.list([
      "diff",
      "--cached",
      "--name-only",
      "--no-renames",
      "-z",
      "--",
      ...MANAGED,
    ]);
    if (staged.length === 0) return;
    const only = ["--pathspec-from-file=-", "--pathspec-file-nul"];
    await this.git.run(
      ["commit", "--quiet", "-m", "Record changes made by hand", ...only],
      staged.join("\0"),
    );
  }

  /**
   * Throws during a merge or rebase, or if an edited folder is behind a symbolic link. Committing then would
   * publish conflict markers or lose pages.
   */
  #requireSafeToCommit(edited: string[]): void {
    if (["MERGE_HEAD", "rebase-merge"].some((name) => existsSync(join(this.root, ".git", name)))) {
      throw new BethinkError("conflict", "A git merge or rebase is under way in the vault. Finish it first.");
    }
    const folders = [...new Set(edited.map((path) => dirname(join(this.root, path))))];
    const linked = folders.find((folder) => existsSync(folder) && realpathSync(folder) !== folder);
    if (linked)
      throw new BethinkError("forbidden", `${linked} is behind a symbolic link, and bethink follows none.`);
  }

  #plainFile(path: string): Buffer | undefined {
    const file = join(this.root, path);
    const isPlain = existsSync(file) && lstatSync(file).isFile() && realpathSync(file) === file;
    return isPlain ? readFileSync(file) : undefined;
  }
}

export function isVault(folder: string): boolean {
  return existsSync(join(folder, STAMP)) && existsSync(join(folder, ".git", "HEAD"));
}

export function vaultId(root: string): string {
  return hexDigest(root, 12);
}
