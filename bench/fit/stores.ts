/** Stores that hold one corpus each, written by the product's own operations under coefficients that never saw it. */
import { type Backend, openBackend } from "../../src/app/backend.ts";
import { remember } from "../../src/features/memories/operations/write.ts";
import type { Message } from "../../src/features/transfer/import-input.ts";
import { importRecords } from "../../src/features/transfer/operations.ts";
import type { Embedder } from "../../src/models/embedder.ts";
import type { Coefficients } from "../../src/recall/coefficients/index.ts";
import { loadConfig } from "../../src/services/config.ts";
import type { Services } from "../../src/services/services.ts";
import type { SearchIndex } from "../../src/store/search.ts";
import { NOW } from "./histories.ts";

export const SCOPE = "corpus";

export interface Stocked extends Pick<Backend, "call"> {
  services: Services;
  embedder: Embedder | undefined;
  index: SearchIndex;
  /** The name that the corpus gave each memory, by `Card.memory`. */
  refs: Map<number, string>;
}

/** A message of the kind `note` is saved on purpose, and the others are imported. */
export async function stock(
  messages: (Message & { ref: string })[],
  embedder: Embedder | undefined,
  coefficients: Coefficients,
): Promise<Stocked> {
  const config = loadConfig({ store: ":memory:", embedder: "none", reranker: "none", redact: false });
  const { call, services } = (await openBackend(config, { embedder, coefficients })) as Required<Backend>;
  const named = messages.map(({ ref, text, speaker, thread, kind, at }) => ({
    text,
    speaker,
    thread,
    kind,
    at,
    metadata: { ref },
  }));
  await call(importRecords, { scope: SCOPE, records: named.filter(({ kind }) => kind !== "note") });
  for (const note of named.filter(({ kind }) => kind === "note"))
    await call(remember, { ...note, scope: SCOPE });
  await services.upkeep.finish([SCOPE]);

  const filter = { now: Date.parse(NOW) };
  const index = await services.database.search([SCOPE], filter);
  const all = await services.database.read((reader) =>
    reader.list(SCOPE, filter, { limit: messages.length }),
  );
  const memories = await index.memories(await index.keys(all.map(({ id }) => id)));
  const refs = new Map([...memories].map(([key, { metadata }]) => [key, String(metadata.ref)]));
  return { call, services, embedder, index, refs };
}

/** Links a store's notes again, once its coefficients have another link network. */
export async function relink({ services, refs }: Stocked): Promise<void> {
  await services.database.write([SCOPE], ({ backlog }) => backlog.add(SCOPE, "links", [...refs.keys()]));
  await services.upkeep.finish([SCOPE]);
}
