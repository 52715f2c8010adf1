import type { Effort } from "../recall/types.ts";
import { openServices, type Services } from "./services.ts";

export interface RecallModels {
  effort: Effort;
  /** Names of models, in place of the store's own. */
  embedder?: string;
  reranker?: string;
}

/** Opens an empty in-memory store that shares this store's models, and leaves nothing on disk. */
export async function openScratchStore(
  { config, models }: Services,
  { effort, embedder, reranker }: RecallModels,
): Promise<Services> {
  const embeds = effort !== "fast";
  // An embedder that cannot be loaded fails the job at its start, and does not quietly lower its effort.
  if (embeds && !embedder) await models.embedder?.();
  return openServices(
    {
      ...config,
      store: ":memory:",
      embedder: (embeds && embedder) || "none",
      embedderIsChosen: true,
      reranker: reranker ?? "none",
    },
    {
      embedders: embeds && !embedder ? models.embedders : undefined,
      reranker: reranker ? undefined : models.reranker,
    },
  );
}

export async function withScratchStore<Result>(
  services: Services,
  models: RecallModels,
  work: (scratch: Services) => Promise<Result>,
): Promise<Result> {
  const scratch = await openScratchStore(services, models);
  try {
    return await work(scratch);
  } finally {
    await scratch.close();
  }
}

/** The models that a store's recall uses at an effort. */
export async function modelsAt(
  effort: Effort,
  { models }: Services,
): Promise<{ embedder: string | null; reranker: string | null }> {
  const embedder = effort === "fast" ? null : await models.status("embedder");
  const reranker = effort === "deep" ? await models.status("reranker") : null;
  return { embedder: embedder?.name ?? null, reranker: reranker?.name ?? null };
}
