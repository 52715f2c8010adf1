import { BethinkError } from "../../core/errors.ts";
import type { Pool } from "./pool.ts";
import type { PostgresConnection } from "./session.ts";
import type { Writers } from "./writers.ts";

const SERIAL = "bigint GENERATED ALWAYS AS IDENTITY";
const ID = `${SERIAL} PRIMARY KEY`;
/** Compared byte by byte, as in SQLite, whatever the database's locale. */
const NAME = 'text COLLATE "C"';

/** Turns off planner statistics. Scopes differ too much for averages, and statistics sample users' text. */
const NO_STATISTICS = `DO $$ DECLARE c record; BEGIN
    FOR c IN SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = 'bethink' LOOP
      EXECUTE format('ALTER TABLE %I ALTER %I SET STATISTICS 0', c.table_name, c.column_name);
    END LOOP;
  END $$;`;

/** Entry n takes a store from format n to format n + 1. A released entry never changes. The tables are SQLite's. */
const MIGRATIONS = [
  `
  CREATE TABLE state (name ${NAME} PRIMARY KEY, value text NOT NULL);

  CREATE TABLE scopes (
    id ${ID},
    name ${NAME} NOT NULL UNIQUE,
    passages bigint NOT NULL DEFAULT 0,
    terms bigint NOT NULL DEFAULT 0,
    generation bigint NOT NULL DEFAULT 0
  ) WITH (fillfactor = 20);

  CREATE TABLE bodies (id ${ID}, details text NOT NULL, text text NOT NULL, speaker text, kind text);
  CREATE TABLE vectors (id ${ID}, scope bigint NOT NULL, passage bigint NOT NULL, code bytea NOT NULL);
  CREATE FUNCTION components(code bytea) RETURNS integer[] IMMUTABLE PARALLEL SAFE
    RETURN ARRAY(SELECT (get_byte(code, i) # 128) - 128 FROM generate_series(0, length(code) - 1) AS i);

  CREATE TABLE memories (
    key bigint PRIMARY KEY,
    scope bigint NOT NULL,
    id ${NAME} NOT NULL,
    lineage bigint NOT NULL,
    at text NOT NULL,
    time bigint NOT NULL,
    first_time bigint NOT NULL,
    stored_at text NOT NULL,
    pinned smallint NOT NULL,
    replaces ${NAME},
    replaced_by ${NAME},
    replaced_time bigint,
    retired_at text,
    expires_time bigint,
    UNIQUE (scope, id)
  );
  CREATE INDEX memories_in_order ON memories (scope, key);
  CREATE INDEX memories_pinned ON memories (scope, time) WHERE pinned = 1;
  CREATE INDEX memories_by_time ON memories (scope, time);
  CREATE INDEX memories_by_lineage ON memories (lineage);
  CREATE INDEX memories_that_end ON memories (scope)
    WHERE replaced_by IS NOT NULL OR retired_at IS NOT NULL OR expires_time IS NOT NULL;

  CREATE TABLE repeats (memory bigint, time bigint, at text NOT NULL, PRIMARY KEY (memory, time));
  CREATE TABLE facets (scope bigint, facet bytea, memory bigint, PRIMARY KEY (scope, facet, memory));
  CREATE FUNCTION unhex(text) RETURNS bytea IMMUTABLE RETURN decode($1, 'hex');

  CREATE TABLE derivations (
    derived bigint NOT NULL,
    source bigint NOT NULL,
    start integer,
    "end" integer,
    shared smallint NOT NULL DEFAULT 0,
    rowid ${SERIAL},
    PRIMARY KEY (derived, rowid)
  );
  CREATE INDEX derivations_by_source ON derivations (source);

  CREATE TABLE passages (
    id ${ID},
    scope bigint NOT NULL,
    memory bigint NOT NULL,
    thread bigint NOT NULL,
    position integer NOT NULL,
    start integer NOT NULL,
    "end" integer NOT NULL,
    length integer NOT NULL,
    tokens integer NOT NULL,
    traits integer NOT NULL,
    about_since bigint,
    about_until bigint,
    vector bigint
  );
  CREATE INDEX passages_by_memory ON passages (memory);
  CREATE INDEX passages_by_thread ON passages (scope, thread, position);
  CREATE INDEX passages_by_vector ON passages (scope, vector);

  -- What FTS5 does for SQLite: one posting for each occurrence of each term.
  CREATE TABLE keywords (rowid bigint PRIMARY KEY, terms text NOT NULL);
  CREATE TABLE postings (term ${NAME} NOT NULL, doc bigint NOT NULL)
    -- Postings are read from the index alone, but only where a vacuum has been.
    WITH (autovacuum_vacuum_insert_scale_factor = 0.02, autovacuum_vacuum_scale_factor = 0.02);
  CREATE INDEX postings_by_term ON postings (term, doc);
  CREATE FUNCTION post() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF TG_OP = 'INSERT' THEN
      INSERT INTO bethink.postings SELECT string_to_table(NEW.terms, ' '), NEW.rowid;
    ELSE
      DELETE FROM bethink.postings WHERE term = ANY (string_to_array(OLD.terms, ' ')) AND doc = OLD.rowid;
    END IF;
    RETURN NULL;
  END $$;
  CREATE TRIGGER post AFTER INSERT OR DELETE ON keywords FOR EACH ROW EXECUTE FUNCTION post();

  CREATE TABLE records (
    number ${SERIAL},
    scope ${NAME} NOT NULL,
    collection ${NAME} NOT NULL,
    key ${NAME} NOT NULL,
    body bigint PRIMARY KEY,
    UNIQUE (scope, collection, key)
  );

  CREATE TABLE runs (number ${ID}, id ${NAME} NOT NULL UNIQUE, scope ${NAME} NOT NULL, record text NOT NULL);
  CREATE TABLE steps (body bigint PRIMARY KEY, run ${NAME} NOT NULL, key ${NAME} NOT NULL, UNIQUE (run, key));

  ${NO_STATISTICS}
  `,
  `
  ALTER TABLE scopes ADD COLUMN embedder text;
  ALTER TABLE scopes ADD COLUMN amendments bigint NOT NULL DEFAULT 0;
  ALTER TABLE passages ADD COLUMN language text;
  DROP INDEX memories_by_lineage;
  CREATE INDEX memories_by_lineage ON memories (lineage, key);
  CREATE INDEX runs_by_scope ON runs (scope, number);
  CREATE TABLE languages (scope bigint, language text, terms bigint NOT NULL, PRIMARY KEY (scope, language));

  -- When a derived memory's sources ended: see lapses.ts. Indirect sources are followed as the backlog is indexed.
  ALTER TABLE memories ADD COLUMN outdated_time bigint;
  ALTER TABLE memories ADD COLUMN lapse_time bigint;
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
    id bigint PRIMARY KEY,
    scope bigint NOT NULL,
    memory bigint NOT NULL,
    start integer NOT NULL,
    "end" integer NOT NULL,
    priority double precision NOT NULL,
    topic bigint NOT NULL
  );
  CREATE INDEX notes_in_order ON notes (scope, id);
  CREATE INDEX notes_by_memory ON notes (memory);
  CREATE INDEX notes_by_priority ON notes (scope, priority, memory);
  CREATE INDEX notes_by_topic ON notes (scope, topic, memory);

  CREATE TABLE links (older bigint, newer bigint, probability double precision NOT NULL, PRIMARY KEY (older, newer));
  CREATE INDEX links_by_newer ON links (newer);

  CREATE TABLE backlog (
    id ${ID}, scope bigint NOT NULL, task text NOT NULL, memory bigint NOT NULL, UNIQUE (scope, task, memory)
  );
  INSERT INTO backlog (scope, task, memory) SELECT scope, 'index', key FROM memories;
  INSERT INTO backlog (scope, task, memory) SELECT scope, 'notes', key FROM memories;

  CREATE TABLE forgotten (place bigint, time bigint, PRIMARY KEY (place, time));

  ${NO_STATISTICS}
  `,
];

export const FORMAT_VERSION = MIGRATIONS.length;
const OLDEST_SERVER = 15;

/** Brings a store to the current format. Any number of processes may do so at once. */
export async function migrate(pool: Pool, writers: Writers): Promise<void> {
  if ((await pool.once((connection) => readVersion(connection, pool.location))) === FORMAT_VERSION) return;
  await writers.write("all", async (connection) => {
    const version = await readVersion(connection, pool.location);
    // An administrator may have created the schema for a user who has no right to create one.
    if (!(await connection.value("SELECT 1 FROM pg_namespace WHERE nspname = 'bethink'"))) {
      await connection.exec("CREATE SCHEMA bethink");
    }
    for (const script of MIGRATIONS.slice(version)) await connection.exec(script);
    connection.run(
      "INSERT INTO bethink.state VALUES ('format', ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
      FORMAT_VERSION,
    );
  });
}

async function readVersion(connection: PostgresConnection, location: string): Promise<number> {
  const refuse = (problem: string): never => {
    throw new BethinkError("storage", `The database ${location} ${problem}.`);
  };
  const [{ server, encoding, made }] = await connection.rows<{
    server: number;
    encoding: string;
    made: boolean;
  }>(
    `SELECT CAST(current_setting('server_version_num') AS integer) / 10000 AS server,
       current_setting('server_encoding') AS encoding,
       EXISTS (SELECT 1 FROM pg_tables WHERE schemaname = 'bethink' AND tablename = 'state') AS made`,
  );
  if (server < OLDEST_SERVER)
    refuse(`runs on Postgres ${server}, and bethink needs ${OLDEST_SERVER} or later`);
  if (encoding !== "UTF8") refuse(`has the encoding ${encoding}, and bethink needs UTF8`);
  if (!made) return 0;
  const version = Number(await connection.value("SELECT value FROM bethink.state WHERE name = 'format'"));
  if (version > FORMAT_VERSION) {
    refuse(`has format ${version}, and this release reads up to ${FORMAT_VERSION}. Upgrade bethink`);
  }
  return version;
}
