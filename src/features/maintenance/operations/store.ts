import * as z from "zod/mini";
import { counted } from "../../../core/text/phrases.ts";
import { escapeControls } from "../../../display/terminal.ts";
import { nameOf } from "../../../models/embedder.ts";
import { HEADINGS } from "../../../operations/command.ts";
import { optional, scope } from "../../../operations/fields.ts";
import { operation } from "../../../operations/operation.ts";
import { journaled } from "../../../runs/journaled.ts";
import { STORE_SCOPE } from "../../../runs/run.ts";
import { renderCheck } from "../render.ts";
import type { Status } from "../status.ts";
import { renderStatus } from "../status.ts";

export const status = operation({
  name: "status",
  description: "Gives the store's place, size and counts, and the state of its models.",
  input: z.strictObject({}),
  access: "admin",
  async handle(_input, { services: { database, models } }): Promise<Status> {
    const scopes = await database.read(async (reader) => {
      const counted: Status["scopes"] = [];
      for (const name of await reader.scopes()) {
        counted.push({ name, memories: await reader.count(name, { now: Date.now() }) });
      }
      return counted;
    });
    return {
      store: database.location,
      ...(await database.describe()),
      memories: scopes.reduce((sum, { memories }) => sum + memories, 0),
      scopes,
      embedder: await models.status("embedder"),
      reranker: await models.status("reranker"),
      entailer: await models.status("entailer"),
      vectors: {
        embedder: (await database.vectors.embedder()) ?? null,
        missing: await database.vectors.countMissing(undefined),
      },
    };
  },
  command: {
    usage: "status",
    summary: "show the store's place, size, scopes and models",
    heading: HEADINGS.store,
    examples: ["bethink status", "bethink status --json | jq .scopes"],
    store: "empty",
    // A missing store is opened as an empty in-memory one, so the configured path is shown instead.
    run: async (input, { callOwn, show, path }) => show({ ...(await callOwn(input)), store: path }),
  },
  print: (status, _wrap, { scopes }) => renderStatus(status, escapeControls(scopes().scope)),
});

export const check = operation({
  name: "check",
  description: "Verifies the store, and rebuilds its indexes from the record if they are faulty.",
  input: z.strictObject({
    rebuild: optional(z.boolean(), "Rebuild the indexes even if they are sound."),
    compact: optional(z.boolean(), "Also give the space of erased memories back. Writers wait meanwhile."),
  }),
  access: "admin",
  async handle({ rebuild = false, compact }, { services: { database }, onProgress }) {
    const { check } = await import("../../../memory/check.ts");
    const report = await check(database, { rebuild, onProgress });
    if (compact && report.ok) await database.compact();
    return report;
  },
  command: {
    usage: "check",
    summary: "verify the store, and rebuild faulty indexes",
    heading: HEADINGS.store,
    examples: ["bethink check", "bethink check --compact --store team.db"],
    store: "fail",
  },
  print: renderCheck,
  exitStatus: ({ ok }) => !ok && "failed",
});

export const reembed = operation({
  name: "reembed",
  description:
    "Gives every passage a vector from the configured embedder, dropping those of any other. After an " +
    "interruption, run it again: it goes on where it stopped.",
  input: z.strictObject({}),
  access: "admin",
  handle(_input, context) {
    const { database, embedding, upkeep } = context.services;
    return journaled(database, { scope: STORE_SCOPE, kind: "reembed" }, context, async (run) => {
      const embedder = nameOf(await embedding.adopt());
      await upkeep.reindex(undefined, run.report);
      const notices = await embedding.suitLanguages(undefined, { patient: true });
      const embedded = await embedding.fill(undefined, run.report);
      await upkeep.finish(undefined, run.report, run.signal);
      return { run: run.id, embedder, embedded, notices };
    });
  },
  command: {
    usage: "reembed",
    summary: "fill in missing vectors, or move to another embedder",
    heading: HEADINGS.store,
    examples: ["bethink reembed", "bethink reembed --embedder ./models/my-embedder"],
    store: "fail",
    interrupted: "Run it again to go on from here.",
  },
  print({ embedded, embedder, notices }) {
    const outcome =
      embedded > 0 ? `Embedded ${counted(embedded, "passage")}.` : "Every passage has its vector.";
    return [`${outcome} The store's embedder is ${embedder}.`, ...notices].join("\n");
  },
});

export const indexVectors = operation({
  name: "index-vectors",
  description:
    "On Postgres, builds a pgvector index for one scope that is too large to scan in each server's memory. " +
    "Its search by meaning is approximate from then on.",
  input: z.strictObject({ scope }),
  access: "admin",
  async handle({ scope }, { services }): Promise<{ scope: string }> {
    await services.database.vectors.index(scope);
    return { scope };
  },
  command: {
    usage: "index-vectors",
    summary: "have Postgres search one very large scope by an index",
    heading: HEADINGS.teams,
    examples: ["bethink index-vectors --scope archive"],
    store: "fail",
  },
  print: ({ scope }) => `The vectors of ${scope} are indexed.`,
});
