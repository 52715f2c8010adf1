import { BethinkError } from "../../core/errors.ts";
import type { Connection } from "./connection.ts";
import { SqliteKeywords } from "./keywords.ts";

/** "btnk", in the file's header. */
const APPLICATION_ID = 0x62746e6b;

/** Entry n takes a store from format n to format n + 1. A released entry never changes. */
const MIGRATIONS = [
  `
  CREATE TABLE state (name TEXT PRIMARY KEY, value ANY NOT NULL) STRICT, WITHOUT ROWID;

  CREATE TABLE scopes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    passages INTEGER NOT NULL DEFAULT 0,
    terms INTEGER NOT NULL DEFAULT 0,
    -- Grows when vectors are removed, which tells every process to drop its copy of them.
    generation INTEGER NOT NULL DEFAULT 0
  ) STRICT;

  -- The two tables that hold what users wrote. Rows are appended, and blanked where they lie: see sealed.ts.
  CREATE TABLE bodies (id INTEGER PRIMARY KEY AUTOINCREMENT, details ANY NOT NULL, text ANY NOT NULL) STRICT;
  CREATE TABLE vectors (id INTEGER PRIMARY KEY AUTOINCREMENT, code BLOB NOT NULL) STRICT;

  CREATE TABLE memories (
    key INTEGER PRIMARY KEY, -- the id of its body
    scope INTEGER NOT NULL,
    id TEXT NOT NULL,
    lineage INTEGER NOT NULL, -- the key of its first version
    at TEXT NOT NULL,
    time INTEGER NOT NULL,
    first_time INTEGER NOT NULL,
    stored_at TEXT NOT NULL,
    pinned INTEGER NOT NULL,
    replaces TEXT,
    replaced_by TEXT,
    replaced_time INTEGER,
    retired_at TEXT,
    expires_time INTEGER,
    UNIQUE (scope, id)
  ) STRICT;
  CREATE INDEX memories_in_order ON memories (scope);
  CREATE INDEX memories_by_time ON memories (scope, time);
  CREATE INDEX memories_pinned ON memories (scope, time) WHERE pinned = 1;
  CREATE INDEX memories_by_lineage ON memories (lineage);
  CREATE INDEX memories_that_end ON memories (scope)
    WHERE replaced_by IS NOT NULL OR retired_at IS NOT NULL OR expires_time IS NOT NULL;

  CREATE TABLE repeats (
    memory INTEGER NOT NULL, time INTEGER NOT NULL, at TEXT NOT NULL, PRIMARY KEY (memory, time)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE facets (
    scope INTEGER NOT NULL, facet BLOB NOT NULL, memory INTEGER NOT NULL, PRIMARY KEY (scope, facet, memory)
  ) STRICT, WITHOUT ROWID;

  -- Both ends are ids of bodies, so any kind of record can rest on a memory.
  CREATE TABLE derivations (
    derived INTEGER NOT NULL, source INTEGER NOT NULL, start INTEGER, end INTEGER, shared INTEGER NOT NULL DEFAULT 0
  ) STRICT;
  CREATE INDEX derivations_by_derived ON derivations (derived);
  CREATE INDEX derivations_by_source ON derivations (source);

  CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    scope INTEGER NOT NULL,
    memory INTEGER NOT NULL,
    thread INTEGER NOT NULL,
    position INTEGER NOT NULL,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    length INTEGER NOT NULL,
    tokens INTEGER NOT NULL,
    traits INTEGER NOT NULL,
    about_since INTEGER,
    about_until INTEGER,
    vector INTEGER
  ) STRICT;
  CREATE INDEX passages_by_memory ON passages (memory);
  CREATE INDEX passages_by_thread ON passages (scope, thread, position);
  CREATE INDEX passages_by_vector ON passages (scope, vector);

  CREATE VIRTUAL TABLE keywords USING fts5 (terms, content = '', contentless_delete = 1, tokenize = ascii);
  CREATE VIRTUAL TABLE postings USING fts5vocab (keywords, instance);

  CREATE TABLE records (
    number INTEGER PRIMARY KEY,
    scope TEXT NOT NULL,
    collection TEXT NOT NULL,
    key TEXT NOT NULL,
    body INTEGER NOT NULL UNIQUE,
    UNIQUE (scope, collection, key)
  ) STRICT;

  CREATE TABLE runs (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, scope TEXT NOT NULL, record TEXT NOT NULL
  ) STRICT;
  CREATE TABLE steps (body INTEGER PRIMARY KEY, run TEXT NOT NULL, key TEXT NOT NULL, UNIQUE (run, key)) STRICT;
  `,
  `
  ALTER TABLE scopes ADD COLUMN embedder TEXT; -- set if its vectors do not come from the store's embedder
  ALTER TABLE scopes ADD COLUMN amendments INTEGER NOT NULL DEFAULT 0;
  CREATE INDEX runs_by_scope ON runs (scope, number);
  ALTER TABLE passages ADD COLUMN language TEXT;
  CREATE TABLE languages (
    scope INTEGER NOT NULL, language TEXT NOT NULL, terms INTEGER NOT NULL, PRIMARY KEY (scope, language)
  ) STRICT, WITHOUT ROWID;

  -- When a derived memory's sources ended: see lapses.ts. Indirect sources are followed as the backlog is indexed.
  ALTER TABLE memories ADD COLUMN outdated_time INTEGER;
  ALTER TABLE memories ADD COLUMN lapse_time INTEGER;
  UPDATE memories SET (outdated_time, lapse_time) = (
    SELECT min(CASE WHEN s.retired_at IS NULL THEN s.replaced_time ELSE -9007199254740991 END), min(s.expires_time)
    FROM derivations AS d JOIN memories AS s ON s.key = d.source
    WHERE d.derived = memories.key AND d.shared = 0 AND s.lineage != memories.lineage
  ) WHERE key IN (SELECT derived FROM derivations);
  DROP INDEX memories_that_end;
  CREATE INDEX memories_that_end ON memories (scope)
    WHERE replaced_by IS NOT NULL OR retired_at IS NOT NULL OR expires_time IS NOT NULL
      OR outdated_time IS NOT NULL OR lapse_time IS NOT NULL;

  CREATE TABLE notes (
    id INTEGER PRIMARY KEY, -- the id of its body, which holds its scores and its vector
    scope INTEGER NOT NULL,
    memory INTEGER NOT NULL,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    priority REAL NOT NULL,
    topic INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX notes_in_order ON notes (scope);
  CREATE INDEX notes_by_memory ON notes (memory);
  CREATE INDEX notes_by_priority ON notes (scope, priority, memory);
  CREATE INDEX notes_by_topic ON notes (scope, topic, memory);

  CREATE TABLE links (
    older INTEGER NOT NULL, newer INTEGER NOT NULL, probability REAL NOT NULL, PRIMARY KEY (older, newer)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX links_by_newer ON links (newer);

  CREATE TABLE backlog (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    scope INTEGER NOT NULL,
    task TEXT NOT NULL,
    memory INTEGER NOT NULL,
    UNIQUE (scope, task, memory)
  ) STRICT;
  INSERT INTO backlog (scope, task, memory) SELECT scope, 'index', key FROM memories;
  INSERT INTO backlog (scope, task, memory) SELECT scope, 'notes', key FROM memories;

  CREATE TABLE forgotten (place INTEGER, time INTEGER, PRIMARY KEY (place, time)) STRICT, WITHOUT ROWID;

  -- The keyword index is made anew, in the form that erases in place: see keywords.ts.
  CREATE TABLE term_lists (passage INTEGER PRIMARY KEY, scope INTEGER NOT NULL, digests BLOB NOT NULL) STRICT;
  INSERT INTO term_lists
    SELECT id, scope, coalesce(digests, x'') FROM passages LEFT JOIN (
      SELECT doc / 1024 AS passage, unhex(group_concat(substr(term, -12), '' ORDER BY offset)) AS digests
      FROM postings GROUP BY doc
    ) ON passage = id ORDER BY id;
  DROP TABLE keywords;
  CREATE VIRTUAL TABLE keywords USING fts5 (terms, content = '', tokenize = ascii);
  INSERT INTO keywords (keywords, rank) VALUES ('secure-delete', 1);
  `,
];

export const FORMAT_VERSION = MIGRATIONS.length;

/** Brings a store to the current format, or to an earlier one. Any number of processes may do so at once. */
export async function migrate(connection: Connection, format = FORMAT_VERSION): Promise<void> {
  if ((await connection.read(() => versionOf(connection))) === format) return;
  await connection.exclusive(() => connection.exec("PRAGMA journal_mode = WAL"));
  await connection.write(() => {
    const version = versionOf(connection);
    for (const script of MIGRATIONS.slice(version, format)) connection.exec(script);
    if (version === 1) new SqliteKeywords(connection).rebuild();
    connection.exec(`PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${format}`);
  });
}

export function versionOf(connection: Connection): number {
  if (connection.value("PRAGMA application_id") !== APPLICATION_ID) {
    if (connection.value("SELECT count(*) FROM sqlite_schema") === 0) return 0;
    throw new BethinkError(
      "storage",
      `${connection.path} is another program's database, not a bethink store.`,
    );
  }
  const version = connection.value<number>("PRAGMA user_version");
  if (version > FORMAT_VERSION) {
    throw new BethinkError(
      "storage",
      `The store ${connection.path} has format ${version}, and this release reads up to ${FORMAT_VERSION}. Upgrade bethink.`,
    );
  }
  return version;
}
