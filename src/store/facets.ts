import { canonical, hexDigest } from "../core/digest.ts";
import type { Filter } from "../core/memory.ts";
import type { Row } from "./database.ts";

/**
 * A facet is one thing that a memory can be looked up by, such as a tag. Indexes hold facets and terms only
 * as digests, so a memory's words are stored in just one place, where they can be erased.
 */
export type Facet = string;

/** Normalises Unicode, so that composed and decomposed accents (which macOS writes) match. */
function facet(name: string, value: unknown): Facet {
  return hexDigest(canonical([name, value]).normalize(), 20);
}

const speakerFacet = (speaker: string): Facet => facet("speaker", speaker.toLowerCase());
export const keyFacet = (key: string): Facet => facet("key", key);

function labelFacets({ tags = [], metadata = {} }: Pick<Filter, "tags" | "metadata">): Facet[] {
  return [
    ...tags.map((tag) => facet("tag", tag)),
    ...Object.entries(metadata).map((entry) => facet("metadata", entry)),
  ];
}

export function facetsOf({ memory, keys }: Pick<Row, "memory" | "keys">): Facet[] {
  return [
    facet("kind", memory.kind),
    ...(memory.speaker === null ? [] : [speakerFacet(memory.speaker)]),
    ...(memory.thread === null ? [] : [facet("thread", memory.thread)]),
    ...labelFacets(memory),
    ...keys.map(keyFacet),
  ];
}

/** A memory passes the filter if it has a facet from each group. */
export function facetGroups(filter: Filter): Facet[][] {
  return [
    filter.thread?.map((thread) => facet("thread", thread)),
    ...labelFacets(filter).map((label) => [label]),
    filter.speaker?.map(speakerFacet),
    filter.kind?.map((kind) => facet("kind", kind)),
  ].filter((group) => group !== undefined);
}

export const TERM_DIGITS = 12;

/** A term as the keyword index stores it. The prefix groups a scope's postings, apart from other scopes'. */
export function termToken(scope: number, term: string): string {
  return `${scope}x${hexDigest(term, TERM_DIGITS)}`;
}

/** A number for a thread that is the same for all its passages. */
export function threadNumber(scope: number, thread: string): number {
  return Number.parseInt(hexDigest(`${scope} ${thread.normalize()}`, 13), 16);
}

/** A topic as the index of notes holds it. */
export function topicNumber(topic: string): number {
  return Number.parseInt(hexDigest(topic, 12), 16);
}
