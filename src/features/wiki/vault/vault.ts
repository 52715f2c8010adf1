import { existsSync, lstatSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { chunksOf } from "../../../core/batches.ts";
import { hexDigest } from "../../../core/digest.ts";
import { BethinkError } from "../../../core/errors.ts";
import { decodeText, parseJson } from "../../../formats/json.ts";
import { Copies } from "../secrets/copies.ts";
import { type RedactedFile, redactFile } from "../secrets/files.ts";
import { checkOut, recoverCheckout } from "./checkout.ts";
import { blobId, writeCommits } from "./commits.ts";
import { Git, PATHS_ON_STDIN } from "./git.ts";
import { FORMAT, MANAGED, PRIVATE, RAW, STAMP } from "./layout.ts";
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
  /** Whether credentials are kept out of it. */
  readonly redacts: boolean;
  #latest: Snapshot | undefined;
  /** The files that were found to hold no credential, each as its hash and path. */
  readonly #clean = new Set<string>();
  /** The owner's files that the latest `edit` left uncommitted, because they hold credentials. */
  #withheld = new Set<string>();

  constructor(folder: string, redacts = true) {
    if (!isVault(folder)) {
      throw new BethinkError(
        "not_found",
        `${JSON.stringify(folder)} is not a vault. \`bethink wiki init\` makes one.`,
      );
    }
    this.root = realpathSync(folder);
    this.redacts = redacts;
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
    return join(this.root, PRIVATE, name);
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
    const copies = this.copies();
    for (const path of edited) if (!copies.keep(path)) tree.write(path, this.#plainFile(path));
    return tree;
  }

  copies(): Copies {
    return new Copies(this.root, this.privatePath("copies.json"));
  }

  get withheld(): string[] {
    return [...this.#withheld];
  }

  /** Resolves to undefined if the file holds no credential. */
  async findRedactedForm(path: string, bytes: Buffer): Promise<RedactedFile | undefined> {
    const version = `${blobId(bytes)} ${path}`;
    const file = this.#clean.has(version) ? undefined : await redactFile(path, bytes);
    if (file?.redacted.length) return file;
    this.#clean.add(version);
    return undefined;
  }

  /** Takes files of raw/ out of git, leaves them on disk, and commits their redacted copies. Call it within `edit`. */
  async untrack(paths: string[]): Promise<void> {
    await this.#commitWithoutCheckout(new Map(paths.map((path) => [path, undefined])));
    await this.#commitHandEdits();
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
    const blocked = files.changed().find((path) => this.#withheld.has(path));
    if (blocked) {
      const problem = `${blocked} holds a credential, so your edit is not committed, and the file cannot be changed.`;
      throw new BethinkError("conflict", `${problem} Take the credential out.`);
    }
    await requireUnfiltered(this.git, files.changed());
    const commit = await writeCommits(this.git, NEXT, [files.asCommit(message, merged)]);
    await checkOut(this, files.commit, commit);
    return commit;
  }

  async #commitHandEdits(): Promise<void> {
    let edited = await this.uncommitted();
    if (edited.length > 0) {
      this.#requireSafeToCommit(edited);
      await requireUnfiltered(this.git, edited);
    }
    const copies = this.copies();
    const substitutes = await this.#withholdCredentials(edited, copies);
    this.#withheld = new Set(substitutes.keys());
    if (copies.save()) edited = await this.uncommitted();
    await this.#commitWithoutCheckout(substitutes);
    await this.#commitAsTheyAre(edited.filter((path) => !substitutes.has(path)));
  }

  /** Maps each edited file that holds a credential to what git gets at its path: the redacted text, or nothing. */
  async #withholdCredentials(edited: string[], copies: Copies): Promise<Map<string, Buffer | undefined>> {
    const substitutes = new Map<string, Buffer | undefined>();
    // An original that has a copy stays out of git even if redaction has since been turned off.
    for (const path of edited) if (copies.keep(path)) substitutes.set(path, undefined);
    for (const path of this.redacts ? edited : []) {
      const bytes = substitutes.has(path) ? undefined : this.#plainFile(path);
      const file = bytes && (await this.findRedactedForm(path, bytes));
      if (!file) continue;
      const isRaw = path.startsWith(RAW);
      if (isRaw) copies.write(path, file);
      substitutes.set(path, isRaw || file.name !== path ? undefined : file.bytes);
    }
    return substitutes;
  }

  /** Commits these contents, and leaves the files on disk as they are. */
  async #commitWithoutCheckout(contents: Map<string, Buffer | undefined>): Promise<void> {
    if (contents.size === 0) return;
    const tree = await this.tree();
    for (const [path, content] of contents) tree.write(path, content);
    if (tree.changed().length > 0) {
      const commit = await writeCommits(this.git, NEXT, [tree.asCommit("Leave credentials out")]);
      await this.git.run(["update-ref", "HEAD", commit, tree.commit]);
    }
    await this.git.run(["reset", "--quiet", "HEAD", ...PATHS_ON_STDIN], [...contents.keys()].join("\0"));
  }

  async #commitAsTheyAre(edited: string[]): Promise<void> {
    if (edited.length === 0) return;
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
    await this.git.run(
      ["commit", "--quiet", "-m", "Record changes made by hand", ...PATHS_ON_STDIN],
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
      throw new BethinkError(
        "forbidden",
        `${JSON.stringify(linked)} is behind a symbolic link, and bethink follows none.`,
      );
  }

  #plainFile(path: string): Buffer | undefined {
    const file = join(this.root, path);
    const isPlain = existsSync(file) && lstatSync(file).isFile() && realpathSync(file) === file;
    return isPlain ? readFileSync(file) : undefined;
  }
}

/** Files are committed as they are, so one that its owner means git-crypt to encrypt would be exposed. */
async function requireUnfiltered(git: Git, paths: string[]): Promise<void> {
  const fields = await git.list(["check-attr", "-z", "--stdin", "filter"], paths.join("\0"));
  const filtered = chunksOf(fields, 3).find(([, , filter]) => !/^(unspecified|unset)$/.test(filter));
  if (filtered === undefined) return;
  const [path, , filter] = filtered;
  const problem = `${path} has the git filter ${JSON.stringify(filter)}, which bethink cannot apply. Nothing was committed.`;
  throw new BethinkError(
    "conflict",
    `${problem} Change .gitattributes, or keep the vault in a repository of its own.`,
  );
}

export function isVault(folder: string): boolean {
  return existsSync(join(folder, STAMP)) && existsSync(join(folder, ".git", "HEAD"));
}

export function vaultId(root: string): string {
  return hexDigest(root, 12);
}
