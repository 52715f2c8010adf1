import {
  type BigIntStats,
  copyFileSync,
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { onExit } from "./on-exit.ts";

/** The private folder of one call. It is deleted on `close`, or as the process exits. */
export class Scratch {
  readonly path = realpathSync(mkdtempSync(join(tmpdir(), "bethink-chat-")));
  /** The client's working folder, which stays empty. */
  readonly cwd = join(this.path, "work");
  readonly #loans: { file: string; link: string; made: BigIntStats }[] = [];
  readonly #cancelExitHook = onExit(() => this.close());

  constructor() {
    mkdirSync(this.cwd);
  }

  /** Links to a file of the user's, if it exists. bethink never reads a login, and leaves no copy of one. */
  readonly lend = (file: string, link: string): void => {
    if (!existsSync(file)) return;
    const target = realpathSync(file);
    try {
      symlinkSync(target, link);
    } catch {
      // Windows allows symbolic links only in developer mode.
      linkSync(target, link);
    }
    this.#loans.push({ file: target, link, made: lstatSync(link, { bigint: true }) });
  };

  readonly close = (): void => {
    this.#cancelExitHook();
    try {
      this.#returnReplacedFiles();
    } finally {
      rmSync(this.path, { recursive: true, force: true, maxRetries: 5 });
    }
  };

  /** A client that renews its login may replace the link. The old token may then be void, so the user gets the new. */
  #returnReplacedFiles(): void {
    for (const { file, link, made } of this.#loans) {
      const now = lstatSync(link, { bigint: true, throwIfNoEntry: false });
      if (!now?.isFile() || (made.isFile() && made.ino === now.ino)) continue;
      const copy = `${file}.${basename(this.path)}`;
      copyFileSync(link, copy);
      renameSync(copy, file);
    }
  }
}
