import type { Readable } from "node:stream";
import type { Stream } from "../core/batches.ts";
import { validate } from "../core/validate.ts";
import { Keys } from "../features/keys/facade.ts";
import type { listScopes } from "../features/keys/operations.ts";
import { LearningRuns } from "../features/learn/runs-facade.ts";
import type { Diagnosis } from "../features/maintenance/doctor.ts";
import type { doctor } from "../features/maintenance/operations/doctor.ts";
import type { check, indexVectors, reembed } from "../features/maintenance/operations/store.ts";
import type { Status } from "../features/maintenance/status.ts";
import type { FileReceipt, ImportFileOptions } from "../features/transfer/import-file.ts";
import type { Message } from "../features/transfer/import-input.ts";
import type { Claim, Verification } from "../features/verify/types.ts";
import type { ImportOptions, ImportReceipt } from "../memory/bulk.ts";
import type { CheckReport } from "../memory/check.ts";
import type { ExportRecord } from "../memory/transfer.ts";
import { name as scopeName } from "../operations/fields.ts";
import { type Call, type InputOf, lazy, type ResultOf } from "../operations/operation.ts";
import type { Watch } from "../runs/run.ts";
import type { Backend } from "./backend.ts";
import type { backup, restoreBackup } from "./backup.ts";
import { Runs } from "./runs/facade.ts";
import { Scope } from "./scope.ts";

/** An open store. Any number of processes may have the same one open. */
export class Store {
  readonly runs: Runs;
  readonly learn: LearningRuns;
  readonly keys: Keys;
  readonly #backend: Backend;
  readonly #call: Call;
  readonly #underWay = new Set<Promise<unknown>>();

  constructor(backend: Backend) {
    this.#backend = backend;
    this.#call = (operation, input, watch) => {
      const result = backend.call(operation, input, watch).finally(() => this.#underWay.delete(result));
      this.#underWay.add(result);
      return result;
    };
    this.keys = new Keys(this.#call);
    this.runs = new Runs(this.#call);
    this.learn = new LearningRuns(this.#call);
  }

  /** A scope is named by any non-empty string, matched exactly. It exists once it is written to. */
  scope(name: string): Scope {
    return new Scope(validate(scopeName, name, "The scope's name"), this.#call);
  }

  /** The scopes that hold memories, by name. For the next page, pass the last name as `after`. */
  scopes(options: InputOf<typeof listScopes> = {}): Promise<ResultOf<typeof listScopes>> {
    return this.#call(lazy(import("../features/keys/operations.ts"), "listScopes"), options);
  }

  /** Every version of every memory in every scope, as JSON records that `import` takes back. */
  async *export(): AsyncGenerator<ExportRecord> {
    yield* await this.#call(lazy(import("../features/transfer/operations.ts"), "exportRecords"), {});
  }

  /** Stores an export, or messages that each name their scope. */
  import(
    records: Stream<ExportRecord> | Stream<Message & { scope: string }>,
    { includeForgotten, ...watch }: ImportOptions & Watch = {},
  ): Promise<ImportReceipt> {
    return this.#call(
      lazy(import("../features/transfer/operations.ts"), "importRecords"),
      { records, includeForgotten },
      watch,
    );
  }

  /** Imports a file, folder, zip archive or stream of bytes in any format that is recognised. */
  async importFile(
    source: string | Readable,
    options: ImportFileOptions = {},
    watch?: Watch,
  ): Promise<FileReceipt> {
    const { importFile } = await import("../features/transfer/import-file.ts");
    return importFile({ call: this.#call, config: this.#backend.config }, source, options, watch);
  }

  status(): Promise<Status> {
    return this.#call(lazy(import("../features/maintenance/operations/store.ts"), "status"), {});
  }

  /** What is configured, and what can be reached. */
  doctor(options: InputOf<typeof doctor> = {}): Promise<Diagnosis> {
    return this.#call(lazy(import("../features/maintenance/operations/doctor.ts"), "doctor"), options);
  }

  /** Verifies the store, and rebuilds its indexes if they are faulty. */
  check(options: InputOf<typeof check> = {}, watch?: Watch): Promise<CheckReport> {
    return this.#call(lazy(import("../features/maintenance/operations/store.ts"), "check"), options, watch);
  }

  /** Copies one moment of a SQLite store to a new file. Writers go on meanwhile. */
  backup(file: string): Promise<ResultOf<typeof backup>> {
    return this.#call(lazy(import("./backup.ts"), "backup"), { file });
  }

  /** Replaces the whole store with a backup, and keeps a copy of what it replaces. */
  restoreBackup(file: string, options: { into?: string } = {}): Promise<ResultOf<typeof restoreBackup>> {
    return this.#call(lazy(import("./backup.ts"), "restoreBackup"), {
      ...options,
      file,
    });
  }

  /** Gives every passage a vector from this store's embedder. It can be stopped and called again. */
  reembed(watch?: Watch): Promise<ResultOf<typeof reembed>> {
    return this.#call(lazy(import("../features/maintenance/operations/store.ts"), "reembed"), {}, watch);
  }

  /** On Postgres, has pgvector search one very large scope by an approximate index. */
  indexVectors(scope: string): Promise<ResultOf<typeof indexVectors>> {
    return this.#call(lazy(import("../features/maintenance/operations/store.ts"), "indexVectors"), { scope });
  }

  /** Checks each claim against its source, and gives the verdicts in order. */
  verify(claims: Claim[], watch?: Watch): Promise<Verification[]> {
    return this.#call(lazy(import("../features/verify/operations.ts"), "verify"), { claims }, watch);
  }

  /** Waits for the calls in progress, and then closes the store. */
  async close(): Promise<void> {
    await Promise.allSettled(this.#underWay);
    await this.#backend.close();
  }
}
