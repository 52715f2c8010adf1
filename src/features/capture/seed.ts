import { execFileSync, spawnSync } from "node:child_process";
import { lstatSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { BethinkError } from "../../core/errors.ts";
import { isIgnored } from "../../services/default-scope.ts";
import { tieTo } from "../../services/tied-files.ts";
import type { Message } from "../transfer/import-input.ts";

const DOCUMENTS = [
  /^((readme|contributing|architecture)[^/]*|(docs?|adrs?)\/.*\.(mdx?|rst|txt))$/i,
  /\/readme(\.(mdx?|markdown|rst|adoc|txt))?$/i,
  /(^|\/)((AGENTS|CLAUDE|GEMINI)\.md|\.(cursor|windsurf|cline)rules|\.(cursor|claude)\/rules\/.*\.mdc?)$/,
  /^\.github\/(copilot-instructions|instructions\/.*)\.md$/,
];
/** These folders hold other people's projects, whose READMEs say nothing of this one. */
const NOT_ITS_OWN = /(^|\/)(node_modules|vendor|third[_-]party|\.?venv|site-packages|fixtures|testdata)\//;
const LARGEST_DOCUMENT = 1_000_000;
const COMMITS = 500;

/** What a repository says of itself: its READMEs, docs and instructions for agents, each tied to its file, and its latest commits. */
export function* seedsOf(root: string): Generator<Message> {
  const git = (...words: string[]): string[] =>
    execFileSync("git", words, { cwd: root, encoding: "utf8", maxBuffer: 2 ** 28 })
      .split("\0")
      .filter(Boolean);
  const succeeds = (...words: string[]): boolean => spawnSync("git", words, { cwd: root }).status === 0;
  if (!succeeds("rev-parse")) throw new BethinkError("invalid", `${root} is not a git repository.`);
  if (isIgnored(root))
    throw new BethinkError("invalid", `Nothing is stored from ${root}, because of a .bethinkignore file.`);

  for (const file of git("ls-files", "-z", "--cached", "--others", "--exclude-standard").filter(
    (each) => DOCUMENTS.some((pattern) => pattern.test(each)) && !NOT_ITS_OWN.test(each),
  )) {
    const found = lstatSync(join(root, file), { throwIfNoEntry: false });
    if (!found?.isFile() || found.size > LARGEST_DOCUMENT || isIgnored(dirname(join(root, file)))) continue;
    const text = readFileSync(join(root, file), "utf8");
    yield {
      text,
      kind: "document",
      ref: `file:${file}`,
      metadata: tieTo(root, file),
      place: file,
      revises: true,
    };
  }
  if (!succeeds("rev-parse", "--verify", "HEAD")) return;
  for (const commit of git(
    "log",
    "-z",
    "--no-merges",
    "--no-show-signature",
    "--reverse",
    `-${COMMITS}`,
    "--format=%H%n%aI%n%B",
  )) {
    const [hash, at, ...message] = commit.split("\n");
    yield {
      text: message.join("\n").trim(),
      kind: "commit",
      at,
      ref: `commit:${hash}`,
      metadata: { commit: hash },
    };
  }
}
