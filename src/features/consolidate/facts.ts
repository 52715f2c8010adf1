import type { Memory } from "../../core/memory.ts";
import { findSuperseded, type Supersession } from "../../memory/supersession.ts";
import { DERIVED_FACT } from "../../recall/leads.ts";
import type { Reader } from "../../store/database.ts";

/** How many of an entity's newest facts are looked at. */
const MOST_FACTS = 5_000;
/** The page sizes. The first page is small, since most callers need no more. */
const PAGES = [100, 800, MOST_FACTS - 900];

export interface Fact extends Pick<Memory, "id" | "text" | "at"> {
  entities: string[];
  /** The ids of the memories that it came from. */
  sources: string[];
  superseded: Supersession | null;
}

export function entityTag(entity: string): string {
  return `entity:${entity.toLowerCase().replace(/^the /, "").replace(/\s+/g, " ").trim()}`;
}

interface Wanted {
  asOf?: number;
  limit?: number;
  /** If set, superseded facts are included. */
  history?: boolean;
}

/** Newest first, as things stood at `asOf`. */
export async function factsOn(
  reader: Reader,
  scope: string,
  entity: string | undefined,
  { asOf = Infinity, limit = MOST_FACTS, history = false }: Wanted = {},
): Promise<Fact[]> {
  const filter = {
    now: Date.now(),
    kind: [DERIVED_FACT],
    tags: entity ? [entityTag(entity)] : [],
    asOf: Number.isFinite(asOf) ? asOf : undefined,
  };
  const facts: Fact[] = [];
  let after: string | undefined;
  for (const size of PAGES) {
    const page = await reader.list(scope, filter, { limit: size, after });
    facts.push(...(await loadFacts(reader, scope, page, asOf)).filter((fact) => history || !fact.superseded));
    if (page.length < size || facts.length >= limit) break;
    after = page.at(-1)?.id;
  }
  return facts.slice(0, limit);
}

/** Loads facts with their sources and supersessions. */
async function loadFacts(reader: Reader, scope: string, memories: Memory[], asOf: number): Promise<Fact[]> {
  const facts: Omit<Fact, "superseded">[] = [];
  for (const { id, text, at, metadata } of memories) {
    const sources = [...new Set((await reader.sources(scope, id)).map((source) => source.id))];
    const entities = Array.isArray(metadata.entities) ? metadata.entities.map(String) : [];
    facts.push({ id, text, at, entities, sources });
  }
  const lost = await findSuperseded(
    reader,
    scope,
    facts.map(({ id }) => id),
    asOf,
  );
  return facts.map((fact) => ({ ...fact, superseded: lost.get(fact.id) ?? null }));
}

export interface Relation {
  entity: string;
  /** The current facts that name both. */
  facts: Fact[];
}

/** The other entities that these facts name, those with the most first. */
export function relationsIn(facts: Fact[], entity: string): Relation[] {
  const relations = new Map<string, Relation>();
  for (const fact of facts) {
    for (const other of fact.entities.filter((each) => entityTag(each) !== entityTag(entity))) {
      const relation = relations.get(entityTag(other)) ?? { entity: other, facts: [] };
      relation.facts.push(fact);
      relations.set(entityTag(other), relation);
    }
  }
  return [...relations.values()].sort((a, b) => b.facts.length - a.facts.length);
}
