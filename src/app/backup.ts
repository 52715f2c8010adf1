import { resolve } from "node:path";
import * as z from "zod/mini";
import { BethinkError } from "../core/errors.ts";
import { counted } from "../core/text/phrases.ts";
import { carryRevocations } from "../features/keys/keys.ts";
import { eraseAgain } from "../memory/forget.ts";
import { HEADINGS } from "../operations/command.ts";
import { name, optional, path } from "../operations/fields.ts";
import { operation } from "../operations/operation.ts";
import { loadConfig } from "../services/config.ts";
import { isPostgres } from "../store/open.ts";
import { backUp } from "../store/sqlite/backup.ts";
import { IN_MEMORY } from "../store/sqlite/connection.ts";
import { type CarryOver, restore } from "../store/sqlite/restore.ts";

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
  command: {
    usage: "backup <file>",
    summary: "copy the store to a new file, even while it is in use",
    heading: HEADINGS.store,
    examples: ['bethink backup "backups/$(date +%F).db"'],
    store: "fail",
  },
  print: ({ file }) => `Backed up to ${file}.`,
});

export const restoreBackup = operation({
  name: "restore_backup",
  description:
    "Replaces all of a SQLite store with a backup, and keeps a copy of what it replaces. What has been " +
    "forgotten or revoked since stays so. Processes that have the store open go on with the restored one.",
  input: z.strictObject({
    file: path.check(z.describe("The backup.")),
    into: optional(name, "Another store's file, which may be missing or too damaged to open."),
  }),
  access: "admin",
  local: true,
  async handle({ file, into }, { services: { database } }) {
    const store = fileOf(into ?? database.location);
    const { replaced, carried } = await restore(file, store, keepErasures);
    return { store, replaced, keptOut: carried };
  },
  command: {
    usage: "restore-backup <file>",
    summary: "replace the store with a backup, keeping a copy of it",
    heading: HEADINGS.store,
    examples: ["bethink restore-backup backups/2026-05-08.db"],
    flags: { into: false },
    // The store is not opened first, since it may be too damaged for that.
    store: "unused",
    prepare: (given, { flags: { store } }) => ({ ...given, into: loadConfig({ store }).store }),
  },
  print: ({ store, replaced, keptOut }) =>
    [
      `Restored ${store}.`,
      keptOut &&
        keptOut.versions + keptOut.keys > 0 &&
        `${counted(keptOut.versions, "version")} and ${counted(keptOut.keys, "key")} were left out, as they have been forgotten or revoked since.`,
      replaced && `What it held before is in ${replaced}.`,
    ]
      .filter(Boolean)
      .join("\n"),
  notices: ({ keptOut }) =>
    keptOut
      ? []
      : ["No earlier store could be read, so anything forgotten or revoked since the backup is back."],
});

/** Counts the backup's versions that are erased again, and its keys that are revoked again. */
const keepErasures: CarryOver<{ versions: number; keys: number }> = async (before) => {
  const places = await before.forgotten.all();
  const revokeAgain = await carryRevocations(before.records);
  return async (after) => ({
    versions: await eraseAgain(after, places),
    keys: await revokeAgain(after.records),
  });
};

function fileOf(store: string): string {
  if (store !== IN_MEMORY && !store.includes("://")) return resolve(store);
  throw new BethinkError(
    "invalid",
    isPostgres(store)
      ? "Postgres has its own tools for this: pg_dump --schema=bethink, and pg_restore."
      : "Only a store's own file can be backed up or restored. Use export and import.",
  );
}
