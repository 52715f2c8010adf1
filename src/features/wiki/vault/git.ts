import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { buffer, text } from "node:stream/consumers";
import { BethinkError, messageOf } from "../../../core/errors.ts";

export const AUTHOR = { name: "bethink", email: "bethink@localhost" };
/** Has a command read its paths from stdin, separated by NUL characters. */
export const PATHS_ON_STDIN = ["--pathspec-from-file=-", "--pathspec-file-nul"];

/**
 * Whatever the repository's own settings say, git runs no hook, monitor or signer, and keeps line ends as
 * they are.
 */
const SETTINGS = Object.entries({
  "user.name": AUTHOR.name,
  "user.email": AUTHOR.email,
  "core.hooksPath": "/dev/null",
  "core.fsmonitor": false,
  "core.autocrlf": false,
  "core.attributesFile": "/dev/null",
  "core.excludesFile": "/dev/null",
  "core.quotePath": false,
  "commit.gpgSign": false,
  "maintenance.auto": false,
  "gc.autoDetach": false,
}).flatMap(([name, value]) => ["-c", `${name}=${value}`]);

/** Runs git in one vault, ignoring the user's and the system's git settings. */
export class Git {
  readonly #root: string;
  readonly #env: NodeJS.ProcessEnv;

  constructor(root: string) {
    this.#root = root;
    this.#env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_"))),
      GIT_DIR: join(root, ".git"),
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_LITERAL_PATHSPECS: "1",
      GIT_OPTIONAL_LOCKS: "0",
    };
  }

  async run(args: string[], input?: string | Buffer): Promise<string> {
    return (await this.#bytes(args, input)).toString().trimEnd();
  }

  /** Runs a command that was given `-z`, and splits its output at the NUL characters. */
  async list(args: string[], input?: string): Promise<string[]> {
    return (await this.#bytes(args, input)).toString().split("\0").filter(Boolean);
  }

  /** Lists the files under these folders of a commit that contain a text, ignoring case. */
  async grep(commit: string, wanted: string, folders: string[]): Promise<string[]> {
    const args = ["grep", "-lzIFi", "--no-color", "-e", wanted, commit, "--", ...folders];
    const found = (await this.#bytes(args, undefined, [0, 1])).toString().split("\0");
    return found.filter(Boolean).map((line) => line.slice(commit.length + 1));
  }

  async blobs(ids: string[]): Promise<Buffer[]> {
    const output = await this.#bytes(["cat-file", "--batch"], `${ids.join("\n")}\n`);
    let position = 0;
    return ids.map((id) => {
      const start = output.indexOf("\n", position) + 1;
      const size = Number(output.toString("latin1", position, start).split(" ")[2]);
      if (Number.isNaN(size)) throw new BethinkError("storage", `The vault's git lacks the object ${id}.`);
      position = start + size + 1;
      return output.subarray(start, start + size);
    });
  }

  async #bytes(args: string[], input?: string | Buffer, successes = [0]): Promise<Buffer> {
    // In a process group of its own, git finishes what it began when this process is interrupted or killed.
    const options = { cwd: this.#root, env: this.#env, detached: process.platform !== "win32" };
    const child = spawn("git", [...SETTINGS, ...args], options);
    // Write errors are ignored, because git reports the real cause on stderr when it exits.
    child.stdin.on("error", () => undefined).end(input);
    const [output, stderr, [code]] = await Promise.all([
      buffer(child.stdout),
      text(child.stderr),
      once(child, "close"),
    ]).catch((cause) => {
      throw new BethinkError("unavailable", `The wiki needs git on the PATH: ${messageOf(cause)}`, { cause });
    });
    if (successes.includes(code)) return output;
    throw new BethinkError(
      "storage",
      `git ${args[0]} failed in ${JSON.stringify(this.#root)}: ${stderr.trim()}`,
    );
  }
}
