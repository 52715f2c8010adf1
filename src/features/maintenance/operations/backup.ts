import { resolve } from "node:path";
import * as z from "zod/mini";
import { BethinkError } from "../../../core/errors.ts";
import { name, optional, path } from "../../../operations/fields.ts";
import { operation } from "../../../operations/operation.ts";
import { isPostgres } from "../../../store/open.ts";
import { backUp } from "../../../store/sqlite/backup.ts";
import { IN_MEMORY } from "../../../store/sqlite/connection.ts";
import { restore } from "../../../store/sqlite/restore.ts";

export const backup = operation({
  name: "backup",
  description:
    "Copies one moment of a SQLite store to a new file, and verifies the copy. Writers go on meanwhile.",
  input: z.strictObject({ file: path.check(z.describe("A file that does not exist yet.")) }),
  access: "admin",
  local: true,
  async handle({ file }, { services: { database } }) {
    return { file, ...(await backUp(fileOf(database.location), file)) };
  },
});

export const restoreBackup = operation({
  name: "restore_backup",
  description:
    "Replaces all of a SQLite store with a backup, and keeps a copy of what it replaces. Processes that have " +
    "the store open go on with the restored one.",
  input: z.strictObject({
    file: path.check(z.describe("The backup.")),
    into: optional(name, "Another store's file, which may be missing or too damaged to open."),
  }),
  access: "admin",
  local: true,
  async handle({ file, into }, { services: { database } }) {
    const store = fileOf(into ?? database.location);
    return { store, ...(await restore(file, store)) };
  },
});

function fileOf(store: string): string {
  if (store !== IN_MEMORY && !store.includes("://")) return resolve(store);
  throw new BethinkError(
    "invalid",
    isPostgres(store)
      ? "Postgres has its own tools for this: pg_dump --schema=bethink, and pg_restore."
      : "Only a store's own file can be backed up or restored. Use export and import.",
  );
}
