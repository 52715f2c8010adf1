import type { Git } from "../vault/git.ts";

export interface PastCommit {
  id: string;
  author: string;
  message: string;
  /** The files changed since the previous commit. The value is null for a deleted file. */
  changes: Map<string, { mode: string; id: string } | null>;
}

/** Lists the commits of the live branch, following first parents, oldest first. */
export async function pastCommits(git: Git): Promise<PastCommit[]> {
  const format = ["--date=raw", "--format=%H%n%an <%ae> %ad%n%B"];
  const entries = await git.list([
    "log",
    "--first-parent",
    "--reverse",
    "--no-show-signature",
    "-z",
    ...format,
  ]);
  const commits = new Map(
    entries.map((entry): [string, PastCommit] => {
      const [id, author, ...message] = entry.split("\n");
      return [id, { id, author, message: message.join("\n"), changes: new Map() }];
    }),
  );
  const pairs = [...commits.keys()].map(
    (id, place, ids) => `${place === 0 ? id : `${id} ${ids[place - 1]}`}\n`,
  );
  const fields = await git.list(
    ["diff-tree", "--stdin", "--root", "--no-renames", "-r", "-z"],
    pairs.join(""),
  );
  // The output has a commit's id, and then for each file ":mode mode id id status" and its path.
  for (let place = 0, commit: PastCommit | undefined; place < fields.length; place++) {
    if (fields[place].startsWith(":")) {
      const [, mode, , id, status] = fields[place].split(" ");
      commit?.changes.set(fields[++place], status === "D" ? null : { mode, id });
    } else commit = commits.get(fields[place]);
  }
  return [...commits.values()];
}
