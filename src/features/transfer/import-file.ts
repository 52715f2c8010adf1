import { addAbortSignal, type Readable } from "node:stream";
import { peek } from "../../core/batches.ts";
import { BethinkError, messageOf } from "../../core/errors.ts";
import { PERSONAL } from "../../core/memory.ts";
import type { Columns, Entry, Owner } from "../../formats/imports/entry.ts";
import {
  type ReadOptions,
  readImport,
  readImportStream,
  type Verbatim,
} from "../../formats/imports/index.ts";
import type { ImportOptions, ImportReceipt, LeftOut } from "../../memory/bulk.ts";
import type { Call } from "../../operations/operation.ts";
import type { Watch } from "../../runs/run.ts";
import { isIgnored, type ScopeSettings, transcriptScope } from "../../services/default-scope.ts";
import { checkMessage } from "./import-input.ts";
import { importRecords } from "./operations.ts";

/** A file that gives this many faults before its first message is of some other format. */
const FAULTS_BEFORE_GIVING_UP = 1_000;

export interface ImportFileOptions extends ImportOptions, Pick<ReadOptions, "dates" | "encoding"> {
  /** Puts everything into this scope, whoever the file says that it belongs to. */
  scope?: string;
  /** Where messages go when the file names no owner: `personal` by default. */
  home?: string;
  /** Reads and reports, and stores nothing. */
  dryRun?: boolean;
}

type TallyOptions = ImportFileOptions & { config: ScopeSettings };

/** What reading the files showed. */
interface Reading {
  /** How many records were read for each scope. */
  scopes: Record<string, number>;
  /** How many of the skipped records were malformed. The others just had nothing to store. */
  faults: number;
  /** The columns or fields that were taken for each, where a table or plain JSON was read. */
  columns: Record<keyof Columns, string[]>;
  /** How many records had no date, and so get the time of the import. */
  undated: number;
  /** The encodings that files had, other than UTF-8. */
  encodings: string[];
}

export interface FileReceipt extends Omit<ImportReceipt, "run">, Reading {
  /** Null for a dry run. */
  run: string | null;
}

/** The file is read here and streamed to the store, so this works through a server too. */
export async function importFile(
  { call, config }: { call: Call; config: ScopeSettings },
  source: string | Readable,
  options: ImportFileOptions,
  watch: Watch = {},
): Promise<FileReceipt> {
  const { signal } = watch;
  const tally = new Tally({ ...options, config }, signal);
  const reading = { ...options, onEncoding: (encoding: string) => tally.encodings.add(encoding) };
  const entries =
    typeof source === "string"
      ? readImport(source, reading)
      : readImportStream(signal ? addAbortSignal(signal, source) : source, "stdin", reading);
  const [first, records] = await peek(tally.recordsOf(entries));
  if (first === undefined) throw tally.nothingIn(typeof source === "string" ? source : "stdin");
  const receipt = options.dryRun
    ? await drain(records)
    : await call(
        importRecords,
        { scope: options.scope, includeForgotten: options.includeForgotten, records },
        watch,
      );
  const skipped = [...tally.skipped, ...receipt.skipped];
  return { ...receipt, skipped, ...tally.reading() };
}

async function drain(records: AsyncIterable<unknown>): Promise<Omit<FileReceipt, keyof Reading>> {
  for await (const _record of records);
  return {
    run: null,
    stored: 0,
    duplicates: 0,
    forgotten: 0,
    conflicts: [],
    skipped: [],
    redacted: [],
    notices: [],
  };
}

/** Passes on what can be stored, each with its scope, and keeps count of the rest. */
class Tally {
  readonly skipped: LeftOut[] = [];
  readonly scopes = new Map<string, number>();
  readonly encodings = new Set<string>();
  faults = 0;
  #undated = 0;
  readonly #columns = { text: new Set<string>(), speaker: new Set<string>(), at: new Set<string>() };
  readonly #options: TallyOptions;
  readonly #signal: AbortSignal | undefined;
  readonly #projects = new Map<string, string>();
  #firstFault: LeftOut | undefined;

  constructor(options: TallyOptions, signal: AbortSignal | undefined) {
    this.#options = options;
    this.#signal = signal;
  }

  async *recordsOf(entries: AsyncIterable<Entry | Verbatim>): AsyncGenerator<unknown> {
    let position = 0;
    for await (const read of entries) {
      this.#signal?.throwIfAborted();
      position++;
      const entry = "message" in read ? checked(read) : read;
      const { place } = entry;
      if ("exported" in entry) {
        const { type, scope } = entry.exported as { type?: string; scope: string };
        if (type === "memory") this.#count(this.#options.scope ?? scope);
        yield entry.exported;
      } else if ("message" in entry) {
        const scope = this.#count(this.#options.scope ?? this.#scopeOf(entry.owner));
        if (!entry.message.at) this.#undated++;
        for (const [field, column] of Object.entries(entry.columns ?? {}))
          if (column) this.#columns[field as keyof Columns].add(column);
        yield { ...entry.message, scope, place, afterGap: this.skipped.length > 0 };
      } else {
        this.skipped.push({ position, place, reason: "skip" in entry ? entry.skip : entry.fault });
        if ("skip" in entry) continue;
        this.#firstFault ??= this.skipped.at(-1);
        if (++this.faults >= FAULTS_BEFORE_GIVING_UP && this.scopes.size === 0) return;
      }
    }
  }

  reading(): Reading {
    const { text, speaker, at } = this.#columns;
    return {
      scopes: Object.fromEntries(this.scopes),
      faults: this.faults,
      columns: { text: [...text], speaker: [...speaker], at: [...at] },
      undated: this.#undated,
      encodings: [...this.encodings],
    };
  }

  nothingIn(name: string): BethinkError {
    const first = this.#firstFault ?? this.skipped.at(0);
    const why = first ? `${first.place}: ${first.reason}` : "It is empty.";
    return new BethinkError("invalid", `There is nothing to import in ${name}. ${why}`);
  }

  #count(scope: string): string {
    this.scopes.set(scope, (this.scopes.get(scope) ?? 0) + 1);
    return scope;
  }

  #scopeOf(owner: Owner | undefined): string {
    if (owner === undefined) return this.#options.home ?? PERSONAL;
    if ("scope" in owner) return owner.scope;
    const scope = this.#projects.get(owner.folder) ?? transcriptScope(this.#options.config, owner.folder);
    this.#projects.set(owner.folder, scope);
    return scope;
  }
}

function checked(entry: Extract<Entry, { message: unknown }>): Entry {
  const { place, owner, message } = entry;
  if (owner && "folder" in owner && isIgnored(owner.folder))
    return { place, skip: "Its project has a .bethinkignore file." };
  try {
    const { text } = checkMessage(
      { ...message, ...(owner && "scope" in owner && owner) },
      "It is not a message",
    );
    return text.trim() === "" ? { place, skip: "Its text is empty." } : entry;
  } catch (error) {
    return { place, fault: messageOf(error) };
  }
}
