/** One collection of one scope. */
export interface RecordCollection {
  scope: string;
  collection: string;
}

export interface StoredRecord<Value = unknown> {
  key: string;
  /** Any JSON. */
  value: Value;
  /** The ids of memories in its scope. Erasing any of them erases the record. */
  restsOn: string[];
}

/**
 * What a feature keeps beside memories: votes, rules, cursors. Recall never sees a record, and `export` and
 * `forget` treat it as they do the rest of its scope. Only a writer's records may be changed.
 */
export interface Records {
  get<Value>(collection: RecordCollection, key: string): Promise<Value | undefined>;
  /** All, or those with these keys, in the order in which their keys were first put. */
  list<Value>(collection: RecordCollection, keys?: string[]): Promise<StoredRecord<Value>[]>;
  isEmpty(collection: RecordCollection): Promise<boolean>;
  /** Every collection that matches `of` and holds at least one record. */
  collections(of?: Partial<RecordCollection>): Promise<RecordCollection[]>;
  /** Stores a record, replacing any record in the collection that has this key. */
  put(collection: RecordCollection, key: string, value: unknown, restsOn?: string[]): Promise<void>;
  /** Erases a record, and resolves to whether there was one. */
  delete(collection: RecordCollection, key: string): Promise<boolean>;
}

/** A collection whose name begins with this is short-lived: it is not exported, and deleting from it starts no scrub. */
export const TRANSIENT = "~";
