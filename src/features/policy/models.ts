import type { Embedder } from "../../models/embedder.ts";
import type { Services } from "../../services/services.ts";
import type { LoadedPolicy } from "./compact/conversation.ts";
import { policyInUse } from "./use.ts";
import { embeddingOnce } from "./vectors.ts";

const embedders = new WeakMap<Services, Embedder>();

/** Returns the store's embedder with a cache that lasts as long as the store is open. */
export async function policyEmbedder(services: Services): Promise<Embedder | undefined> {
  if (!services.models.embedder) return undefined;
  const embedder = embedders.get(services) ?? embeddingOnce(await services.models.embedder());
  embedders.set(services, embedder);
  return embedder;
}

export function loadPolicy(services: Services, scope: string): Promise<LoadedPolicy | undefined> {
  return policyInUse(services.database, scope, () => policyEmbedder(services));
}
