import * as z from "zod/mini";
import { nameOf } from "../../../models/embedder.ts";
import { optional, scope } from "../../../operations/fields.ts";
import { operation } from "../../../operations/operation.ts";
import { journaled } from "../../../runs/journaled.ts";
import { STORE_SCOPE } from "../../../runs/run.ts";
import type { ModelStatus } from "../../../services/models.ts";
import type { Description, EmbedderIdentity } from "../../../store/database.ts";

export interface Status extends Description {
  store: string;
  memories: number;
  scopes: { name: string; memories: number }[];
  embedder: ModelStatus | null;
  reranker: ModelStatus | null;
  entailer: ModelStatus | null;
  /** Which embedder made the stored vectors, and how many passages still lack one. */
  vectors: { embedder: EmbedderIdentity | null; missing: number };
}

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
});
