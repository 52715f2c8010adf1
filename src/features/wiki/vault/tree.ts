import { blobId, type NewCommit } from "./commits.ts";
import type { Git } from "./git.ts";

/** The regular files of one commit. Symbolic links are skipped, so nothing outside the vault can be read. */
export class Snapshot {
  readonly git: Git;
  readonly commit: string;
  /** Blob ids by path. */
  readonly listing: ReadonlyMap<string, string>;
  readonly #blobs = new Map<string, Promise<Buffer>>();
  #next: { ids: string[]; blobs: Promise<Buffer[]> } | undefined;

  private constructor(git: Git, commit: string, listing: Map<string, string>) {
    this.git = git;
    this.commit = commit;
    this.listing = listing;
  }

  static async of(git: Git, commit: string): Promise<Snapshot> {
    const listing = new Map<string, string>();
    for (const line of await git.list(["ls-tree", "-rz", commit])) {
      const tab = line.indexOf("\t");
      if (line.startsWith("100")) listing.set(line.slice(tab + 1), line.slice("100644 blob ".length, tab));
    }
    return new Snapshot(git, commit, listing);
  }

  blob(id: string): Promise<Buffer> {
    const blob = this.#blobs.get(id) ?? this.#fetch(id);
    this.#blobs.set(id, blob);
    return blob;
  }

  /** Blobs that are asked for together come from one call of git. */
  async #fetch(id: string): Promise<Buffer> {
    if (!this.#next) {
      const ids: string[] = [];
      const blobs = new Promise(setImmediate).then(() => {
        this.#next = undefined;
        return this.git.blobs(ids);
      });
      this.#next = { ids, blobs };
    }
    const place = this.#next.ids.push(id) - 1;
    return (await this.#next.blobs)[place];
  }
}

/** A commit's files with changes laid over them, in memory. */
export class Tree {
  readonly #snapshot: Snapshot;
  readonly #changes = new Map<string, Buffer | null>();

  constructor(snapshot: Snapshot) {
    this.#snapshot = snapshot;
  }

  get commit(): string {
    return this.#snapshot.commit;
  }

  /** The same commit with no changes. */
  base(): Tree {
    return new Tree(this.#snapshot);
  }

  has(path: string): boolean {
    return this.#changes.has(path) ? this.#changes.get(path) !== null : this.#snapshot.listing.has(path);
  }

  /** The id that these bytes have in this repository, whose object format shows in the length of its ids. */
  blobId(bytes: Uint8Array): string {
    return blobId(bytes, this.commit.length === 64 ? "sha256" : "sha1");
  }

  idOf(path: string): string | undefined {
    const changed = this.#changes.get(path);
    return changed === undefined
      ? this.#snapshot.listing.get(path)
      : changed
        ? this.blobId(changed)
        : undefined;
  }

  under(folder: string): string[] {
    const { listing } = this.#snapshot;
    const added = this.changed().filter((path) => !listing.has(path));
    return [...listing.keys(), ...added].filter((path) => path.startsWith(folder) && this.has(path));
  }

  async bytes(path: string): Promise<Buffer | undefined> {
    if (this.#changes.has(path)) return this.#changes.get(path) ?? undefined;
    const id = this.#snapshot.listing.get(path);
    return id === undefined ? undefined : this.#snapshot.blob(id);
  }

  /** Reads a file as text, with LF line ends and no byte order mark. A missing file reads as empty. */
  async read(path: string): Promise<string> {
    return textOf(await this.bytes(path));
  }

  /** The texts of several files, by path. */
  async readAll(paths: string[]): Promise<Map<string, string>> {
    return new Map(await Promise.all(paths.map(async (path) => [path, await this.read(path)] as const)));
  }

  /** Lists the files under these folders that contain a text, ignoring case. */
  async holding(wanted: string, folders: string[]): Promise<string[]> {
    const committed = await this.#snapshot.git.grep(this.commit, wanted, folders);
    const changed = [...this.#changes]
      .filter(([path]) => folders.some((folder) => path.startsWith(folder)))
      .filter(([, bytes]) => bytes?.toString().toLowerCase().includes(wanted.toLowerCase()));
    return [...committed.filter((path) => !this.#changes.has(path)), ...changed.map(([path]) => path)];
  }

  /** With no content, the file is deleted. */
  write(path: string, content: string | Buffer | undefined): void {
    const bytes = content === undefined ? null : Buffer.from(content);
    const isAsBefore = (bytes ? this.blobId(bytes) : undefined) === this.#snapshot.listing.get(path);
    if (isAsBefore) this.#changes.delete(path);
    else this.#changes.set(path, bytes);
  }

  delete(path: string): void {
    this.write(path, undefined);
  }

  changed(): string[] {
    return [...this.#changes.keys()].sort();
  }

  /** The paths whose content is not the same in both. */
  differencesFrom(other: Tree): string[] {
    const paths = new Set([...this.under(""), ...other.under("")]);
    return [...paths].filter((path) => this.idOf(path) !== other.idOf(path));
  }

  asCommit(message: string, merged: string[] = []): NewCommit {
    return { message, parents: [this.commit, ...merged], files: this.#changes };
  }
}

export function textOf(bytes: Buffer | undefined): string {
  return new TextDecoder().decode(bytes).replaceAll("\r\n", "\n");
}
