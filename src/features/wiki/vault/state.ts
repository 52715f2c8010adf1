import { BethinkError } from "../../../core/errors.ts";
import type { DocumentFormat } from "../../../formats/documents/index.ts";
import { parseJson } from "../../../formats/json.ts";
import type { Redaction } from "../../../memory/redact.ts";
import { type Passage, passagesIn } from "../sources/passages.ts";
import { identityOf, isPage, LEDGER, pagePath, TEXT, WIKI } from "./layout.ts";
import type { Tree } from "./tree.ts";

/** A line of the ledger. */
export interface Source {
  /** The prefix of every citation of this source. It never changes. */
  key: string;
  /** The file name of the source's text and of its page. */
  name: string;
  title: string;
  format: DocumentFormat;
  /** The path of the original file. */
  raw: string;
  /** The file, URL or thread that it came from. */
  origin: string;
  /** The hash of the file at `raw`, as `git hash-object` gives it. */
  hash: string;
  /** Characters in its text. */
  size: number;
  added: string;
  /** The credentials that were taken out. It is absent if the source was never checked for any. */
  redacted?: Redaction[];
  /** Set for a remembered thread. */
  thread?: ThreadSource;
  /** Set for feedback, to the page that it corrects. */
  about?: string;
  compiled?: Compilation;
}

export interface ThreadSource {
  scope: string;
  name: string;
  /** The ids of its messages. */
  memories: string[];
  /**
   * For each message, the block ids of its passages. One that is left out while it is retired or expired has
   * none. Earlier releases did not write this.
   */
  blocks?: string[][];
}

export interface Compilation {
  batch: string;
  /** The version of the source that was read. It is empty once the source has changed. */
  hash: string;
  date: string;
  class: string;
  /** Null for the quoting writer. */
  writer: string | null;
  /** Null where Gate 2 did not run. */
  reviewer: string | null;
  /** Why it changed no page, if it changed none. */
  reason?: string;
}

export interface Cited extends Passage {
  source: Source;
}

/** The vault at one commit, with any changes to it: its files, its sources and their passages. */
export class VaultState {
  readonly files: Tree;
  /** By key. A change here reaches the files with `saveLedger`. */
  readonly sources: Map<string, Source>;
  readonly #passages = new Map<string, Promise<Map<string, Cited>>>();

  private constructor(files: Tree, sources: Source[]) {
    this.files = files;
    this.sources = new Map(sources.map((source) => [source.key, source]));
  }

  static async of(files: Tree): Promise<VaultState> {
    return new VaultState(files, sourcesIn(await files.read(LEDGER)));
  }

  saveLedger(): void {
    this.files.write(
      LEDGER,
      [...this.sources.values()].map((source) => `${JSON.stringify(source)}\n`).join(""),
    );
  }

  pages(): string[] {
    return this.files.under(WIKI).filter(isPage);
  }

  changedPages(): string[] {
    return this.files.changed().filter(isPage);
  }

  pagesCiting({ key }: Source): Promise<string[]> {
    return this.files.holding(`[^${key}-`, [WIKI]).then((paths) => paths.filter(isPage));
  }

  /** Finds a source by its key, its name, its origin, or the path of its original, text or page. */
  sourceNamed(named: string): Source {
    const source = findSource([...this.sources.values()], named);
    if (source) return source;
    const problem = `The vault has no source ${JSON.stringify(named)}.`;
    throw new BethinkError("not_found", `${problem} \`bethink wiki sources\` lists them.`);
  }

  async passagesOf(source: Source): Promise<Cited[]> {
    return [...(await this.#passagesByCitation(source)).values()];
  }

  /** Resolves citations to passages. A citation that does not resolve is skipped. */
  async cited(citations: string[]): Promise<Cited[]> {
    const found = citations.map(async (citation) => {
      const source = this.sources.get(keyOf(citation));
      return source && (await this.#passagesByCitation(source)).get(citation);
    });
    return (await Promise.all(found)).filter((passage) => passage !== undefined);
  }

  #passagesByCitation(source: Source): Promise<Map<string, Cited>> {
    const version = `${source.key} ${source.hash}`;
    const passages =
      this.#passages.get(version) ??
      this.files
        .read(textPath(source))
        .then(
          (text) => new Map(passagesIn(text, source.key).map((each) => [each.citation, { ...each, source }])),
        );
    this.#passages.set(version, passages);
    return passages;
  }
}

export function sourcesIn(ledger: string): Source[] {
  const lines = ledger.split("\n").filter((line) => line.trim() !== "");
  return parseJson(`[${lines.join(",")}]`, `${LEDGER} is damaged. Restore it with git`) as Source[];
}

export function findSource(sources: Source[], named: string): Source | undefined {
  const isCalled = (source: Source): boolean =>
    [source.key, source.origin, source.raw, textPath(source), sourcePage(source)].includes(named);
  return (
    sources.find(isCalled) ??
    sources.find(({ name }) => identityOf(name) === identityOf(named)) ??
    sources.find(({ raw }) => raw === `raw/${named}`)
  );
}

export function keyOf(citation: string): string {
  return citation.slice(0, citation.indexOf("-"));
}

export function textPath({ name }: Pick<Source, "name">): string {
  return `${TEXT}${name}.md`;
}

export function sourcePage({ name }: Source): string {
  return pagePath("source", name);
}

/** A thread whose messages are all left out has no text, and so nothing to compile. */
export function isCompiled({ hash, size, compiled }: Source): boolean {
  return size === 0 || compiled?.hash === hash;
}
