import type { Memory, Span, Timestamp } from "../core/memory.ts";

/** `fast` uses keywords and no model, `normal` adds vectors, and `deep` adds a reranker. */
export type Effort = "fast" | "normal" | "deep";

/** An item that is less relevant than this does not clearly match, and the command line and MCP say so. */
export const CLEAR_MATCH = 0.2;

export interface RecallRequest {
  query: string;
  /** At most this many items. */
  limit: number;
  /** `context` is at most this many tokens. */
  budget: number;
  effort: Effort;
  /** What "last week" and recency count from. Its offset says where a day begins. */
  now: string;
  explain: boolean;
  /** Items that are less relevant than this are left out. */
  minRelevance?: number;
  /** A further test of each match, made before the limit is applied. */
  accepts?(match: Match): boolean;
  /** If set, derived facts are returned as items. Otherwise they only boost their sources. */
  givesFacts?: boolean;
  steering?: Steering;
}

/** What a passage has in common with a query. */
export interface Match {
  /** The words of the query that it holds. */
  words: string[];
  /** By meaning: about 0 for unrelated texts or with no vector, and 1 for a question and its answer. */
  closeness: number;
}

/** One memory, or one passage of a long one. */
export interface RecallItem
  extends Pick<
    Memory,
    "id" | "scope" | "ref" | "kind" | "text" | "at" | "speaker" | "thread" | "tags" | "metadata" | "pinned"
  > {
  /** Orders the items of one recall. */
  score: number;
  /** From 0 to 1: the probability that the query needs this item. It compares across queries. */
  relevance: number;
  /** Set if a later statement has made this one untrue. `text` quotes that statement. */
  outdatedBy?: Pick<Memory, "id" | "at" | "text">;
  /** Where `text` lies in its memory, when it is only a part of it. */
  span?: Span;
  explanation?: Explanation;
}

/** Why an item ranked where it did. */
export interface Explanation {
  /** What each signal added to the score, largest first, and last those that every candidate had alike. */
  signals: { name: string; value: number; contribution: number }[];
  /** The words of the query that the item holds. */
  matched: string[];
}

export interface Recollection {
  /** Best first. */
  items: RecallItem[];
  /** The items as dated, cited, prompt-ready text. `[n]` cites `items[n - 1]`. */
  context: string;
  /** The size of `context`. */
  tokens: number;
  /** The effort that was in fact made: lower than the one asked for when a model is missing. */
  effort: Effort;
  /** The reminders that are due, or whose topic the query names, if there are any. They are not in `context`. */
  reminders?: Reminder[];
  /** What kept this recall from being complete, for a person to read. */
  notices: string[];
}

/** A rule applies to a memory that meets all of the rule's conditions. */
export interface Rule extends Partial<Record<"words" | "speaker" | "thread" | "kind" | "tag", string>> {
  id: string;
  effect: "boost" | "hide";
}

export interface Reminder {
  id: string;
  text: string;
  topic?: string;
  at?: Timestamp;
}

export interface Steering {
  rules: (Rule & { scope: string })[];
  /** Returns each memory's up-ratings minus its down-ratings, by id. Absent if nothing has been rated. */
  ratingsOf?(ids: string[]): Promise<Map<string, number>>;
  /** Returns the ids of the superseded facts among some memories. Absent unless facts are recalled. */
  supersededAmong?(memories: Memory[]): Promise<Set<string>>;
}
