export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

/** An instant in ISO 8601, with the offset that it was given in: `2026-05-08T00:30:00+09:00`. */
export type Timestamp = string;

/** A stretch of time in milliseconds since the epoch: `since` is in it, `until` is not. */
export interface Period {
  since: number;
  until: number;
}

/** What the author of a memory decides. It is fixed once stored: a change is a new version. */
export interface Content {
  text: string;
  kind: string;
  speaker: string | null;
  thread: string | null;
  /** The caller's own name for the memory, unique in its thread. */
  ref: string | null;
  tags: string[];
  metadata: Record<string, Json>;
  pinned: boolean;
  expires: Timestamp | null;
}

/** One version of something remembered. */
export interface Memory extends Content {
  id: string;
  scope: string;
  /** When it happened or was said; the latest time, if it was said more than once. */
  at: Timestamp;
  /** The earlier times that it was said, oldest first. */
  saidBefore: Timestamp[];
  storedAt: Timestamp;
  /** The ids of the versions before and after this one. */
  replaces: string | null;
  replacedBy: string | null;
  /** Set while the memory is hidden from recall. Retiring can be undone; forgetting cannot. */
  retiredAt: Timestamp | null;
}

/** Offsets into a memory's text, as `String.prototype.slice` takes them. */
export interface Span {
  start: number;
  end: number;
}

/** What a record was derived from: one version of a memory, or a span of it. */
export interface Source extends Partial<Span> {
  id: string;
  /** Set where any one of several sources is enough: the record then lasts until the last of them is erased. */
  shared?: true;
}

/** Which memories a read sees. Every condition given must hold. A derived memory is hidden once a source has been
 * replaced or retired, or has expired. */
export interface Filter {
  /** The clock, in milliseconds: memories that expired by then are hidden. */
  now: number;
  /** See the versions that held at this time, and nothing said after it. */
  asOf?: number;
  since?: number;
  until?: number;
  /** Any of these, in any letter case. */
  speaker?: string[];
  /** Any of these. */
  thread?: string[];
  /** Any of these. */
  kind?: string[];
  /** Not this one. */
  exceptKind?: string;
  /** All of these. */
  tags?: string[];
  /** All of these keys, each with a value, any of a list, or a range: see metadata-filter.ts. */
  metadata?: Record<string, Json>;
  pinned?: boolean;
  /** See the retired memories, in place of the others. */
  retired?: boolean;
  /** See the expired memories, retired or not, in place of the others. */
  expired?: boolean;
  /** See every version, even if it is replaced, retired or expired. */
  everyVersion?: boolean;
}

/** The unit of search: a short memory whole, or a part of a long one. */
export interface Passage extends Span {
  /** The analyser's terms, one for each occurrence. */
  terms: string[];
  /** What the passage costs in a `context`, in tokens. */
  tokens: number;
  /** The time that the text speaks of ("yesterday", "last May"), where it names one. */
  about: Period | null;
  /** Bit flags that ranking reads in place of the text. */
  traits: number;
  /** The BCP 47 tag of its language, unless that is English or cannot be told. */
  language: string | null;
}

/** The scope for what holds in every project. */
export const PERSONAL = "personal";

/** The kind of the memories that index a wiki's pages. */
export const WIKI_KIND = "wiki";
/** The kind of the memories that index a wiki's sources, which no gate has checked. */
export const WIKI_SOURCE_KIND = "wiki-source";
export const WIKI_KINDS: string[] = [WIKI_KIND, WIKI_SOURCE_KIND];

export const APPROVED_PLAN = "approved-plan";

/** The kinds that a conversation's turns have: a message, an option that the user chose, or a plan that they approved. */
export const TURN_KINDS = ["message", "decision", APPROVED_PLAN];
