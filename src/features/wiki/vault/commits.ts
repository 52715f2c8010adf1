/** Writes commits with `git fast-import`, which needs no checkout, so the cost depends only on the change. */
import { createHash } from "node:crypto";
import { AUTHOR, type Git } from "./git.ts";

/** New bytes, a blob that git has already, or null for a file that is deleted. */
export type Content = Buffer | { mode: string; id: string } | null;

export interface NewCommit {
  message: string;
  /** `files` is applied to the first parent. With no parents, the previous commit in the call is used. */
  parents?: string[];
  files: Iterable<[string, Content]>;
  /** In git's raw format: name, address, seconds and time zone. */
  author?: string;
}

/** Moves `ref` to the last of these commits, and resolves to its id. */
export function writeCommits(git: Git, ref: string, commits: NewCommit[]): Promise<string> {
  const stream = [...commits.flatMap((commit) => commandsFor(ref, commit)), "get-mark :1\ndone\n"];
  const bytes = Buffer.concat(stream.map((part) => Buffer.from(part)));
  return git.run(["fast-import", "--quiet", "--force", "--done"], bytes);
}

/** Computes the same id as `git hash-object` does in a repository of this object format. */
export function blobId(bytes: Uint8Array, format: "sha1" | "sha256" = "sha1"): string {
  return createHash(format).update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
}

function commandsFor(ref: string, { message, parents = [], files, author }: NewCommit): (string | Buffer)[] {
  const who = author ?? `${AUTHOR.name} <${AUTHOR.email}> ${Math.floor(Date.now() / 1000)} +0000`;
  return [
    `commit ${ref}\nmark :1\ncommitter ${who}\n`,
    ...data(Buffer.from(`${message}\n`)),
    ...parents.map((parent, place) => `${place === 0 ? "from" : "merge"} ${parent}\n`),
    ...[...files].flatMap(([path, content]) => {
      if (content === null) return [`D ${quoted(path)}\n`];
      if (Buffer.isBuffer(content)) return [`M 100644 inline ${quoted(path)}\n`, ...data(content)];
      return [`M ${content.mode} ${content.id} ${quoted(path)}\n`];
    }),
    "\n",
  ];
}

function data(bytes: Buffer): (string | Buffer)[] {
  return [`data ${bytes.length}\n`, bytes, "\n"];
}

function quoted(path: string): string {
  return `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}
