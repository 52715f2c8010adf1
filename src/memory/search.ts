import { messageOf } from "../core/errors.ts";
import type { Filter, Memory } from "../core/memory.ts";
import type { Reranker } from "../models/embedder.ts";
import { DERIVED_FACT } from "../recall/leads.ts";
import { recall, type Source } from "../recall/recall.ts";
import { isDue } from "../recall/steering.ts";
import type { Effort, RecallRequest, Recollection } from "../recall/types.ts";
import type { MemoryServices } from "./services.ts";
import { steeringOf } from "./steering.ts";
import { findSuperseded } from "./supersession.ts";
import type { CatchUp } from "./upkeep.ts";

export type SearchServices = MemoryServices & { reranker?: Reranker };

/** Recalls from some scopes with the models that are available, and adds notices about any that are not. */
export async function search(
  services: SearchServices,
  scopes: string[],
  filter: Filter,
  request: RecallRequest,
): Promise<Recollection> {
  const { sources, notices } = await openSources(services, scopes, filter, request);
  const steering = await steeringOf(services.database, scopes);
  const givesFacts = filter.kind?.includes(DERIVED_FACT);
  if (givesFacts) steering.supersededAmong = (memories) => listSuperseded(services, memories, filter);
  const found = await recall(sources, { ...request, steering, givesFacts }, services);
  const reminders = steering.reminders.filter((each) => isDue(each, request.query, request.now));
  return { ...found, ...(reminders.length > 0 && { reminders }), notices: [...notices, ...found.notices] };
}

function listSuperseded(
  { database }: MemoryServices,
  memories: Memory[],
  { asOf = Infinity }: Filter,
): Promise<Set<string>> {
  return database.read(async (reader) => {
    const superseded = new Set<string>();
    for (const scope of new Set(memories.map((memory) => memory.scope))) {
      const ids = memories.filter((memory) => memory.scope === scope).map(({ id }) => id);
      for (const id of (await findSuperseded(reader, scope, ids, asOf)).keys()) superseded.add(id);
    }
    return superseded;
  });
}

/** Brings the scopes' indexes up to date, and opens them with their embedders. At `fast` effort it only opens them. */
export async function openSources(
  { database, embedding, upkeep }: MemoryServices,
  scopes: string[],
  filter: Filter,
  { effort, briefly }: { effort: Effort } & CatchUp,
): Promise<{ sources: Source[]; notices: string[] }> {
  if (effort === "fast") return { sources: [{ index: await database.search(scopes, filter) }], notices: [] };
  // A process that has just started reads the vectors while its embedder loads on another thread.
  if (briefly && embedding.enabled) await (await database.search(scopes, filter)).loadVectors();
  const { notices, unembedded } = await upkeep.catchUp(scopes, { briefly });
  const sources: Source[] = [];
  for (const group of await embedding.comparable(scopes)) {
    const embedder = await embedding.embedder(group[0]).catch((error) => {
      notices.push(`Searched by keywords only. ${messageOf(error)}`);
      return undefined;
    });
    sources.push({ index: await database.search(group, filter), embedder });
  }
  if (unembedded > 0) {
    notices.push(
      `${unembedded} passages have no vector yet, and are found by keywords only. \`bethink reembed\` fills them in.`,
    );
  }
  return { sources, notices };
}
