import { canonical, hexDigest } from "../core/digest.ts";
import type { Filter, Json, Memory } from "../core/memory.ts";
import { alternativesIn, type MetadataConditions } from "../core/metadata-filter.ts";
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
export const kindFacet = (kind: string): Facet => facet("kind", kind);
export const keyFacet = (key: string): Facet => facet("key", key);

const tagFacet = (tag: string): Facet => facet("tag", tag);
const metadataFacets = (key: string, values: Json[]): Facet[] =>
  values.map((value) => facet("metadata", [key, value]));

/** The facets that a filter can ask for. */
export function detailFacets(
  details: Pick<Memory, "kind" | "speaker" | "thread" | "tags" | "metadata">,
): Facet[] {
  const { kind, speaker, thread, tags, metadata } = details;
  return [
    kindFacet(kind),
    ...(speaker === null ? [] : [speakerFacet(speaker)]),
    ...(thread === null ? [] : [facet("thread", thread)]),
    ...tags.map(tagFacet),
    ...Object.entries(metadata).flatMap(([key, value]) => metadataFacets(key, alternativesIn(value))),
  ];
}

export function facetsOf({ memory, keys }: Pick<Row, "memory" | "keys">): Facet[] {
  return [...detailFacets(memory), ...keys.map(keyFacet)];
}

/** A memory passes a filter's conditions, other than those on metadata, if it has a facet from each group. */
export function labelGroups({ thread, tags = [], speaker, kind }: Filter): Facet[][] {
  return [
    thread?.map((each) => facet("thread", each)),
    ...tags.map((tag) => [tagFacet(tag)]),
    speaker?.map(speakerFacet),
    kind?.map(kindFacet),
  ].filter((group) => group !== undefined);
}

export function metadataGroups(equalities: MetadataConditions["equalities"]): Facet[][] {
  return equalities.map(([key, values]) => metadataFacets(key, values));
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
