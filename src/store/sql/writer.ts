import { noSuchMemory } from "../../core/errors.ts";
import type { Memory, Passage, Timestamp } from "../../core/memory.ts";
import type { Erased, Row, Version, Writer } from "../database.ts";
import { dequeue, enqueue } from "./backlog.ts";
import { derive, discard } from "./bodies.ts";
import { addToIndexes, type Indexed, passagesOf, refreshIndexes, removeFromIndexes } from "./indexing.ts";
import { repairIndexes } from "./integrity.ts";
import { updateLapses } from "./lapses.ts";
import { dropNotes, SqlNoteWriter } from "./note-writer.ts";
import { SqlReader } from "./reader.ts";
import { type Details, type MemoryRow, versionOf } from "./rows.ts";
import { noteAmendment } from "./selections.ts";

export class SqlWriter extends SqlReader implements Writer {
  readonly notes = new SqlNoteWriter(this.sql);

  async insert({ memory, keys, origin, sources }: Row, passages: Passage[]): Promise<number[]> {
    const { sql } = this;
    const { kind, speaker, thread, ref, tags, metadata, expires } = memory;
    const scope =
      (await this.scopeId(memory.scope)) ||
      (await sql.insert("INSERT INTO scopes (name) VALUES (?)", memory.scope));
    const previous =
      memory.replaces === null ? undefined : await this.#require(memory.scope, memory.replaces);
    const details: Details = { kind, speaker, thread, ref, tags, metadata, expires, keys, origin };
    const key = await sql.addBody(details, memory.text);
    const firstTime = Date.parse(memory.saidBefore[0] ?? memory.at);
    await sql.run(
      "INSERT INTO memories VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL, ?, ?, NULL, NULL)",
      [key, scope, memory.id, previous?.lineage ?? key, memory.at, Date.parse(memory.at), firstTime],
      [memory.storedAt, Number(memory.pinned), memory.replaces, memory.retiredAt],
      expires === null ? null : Date.parse(expires),
    );
    for (const at of memory.saidBefore) await this.#addRepeat(key, at);
    for (const { id, start = null, end = null, shared = false } of sources) {
      const source = (await this.#require(memory.scope, id)).key;
      await sql.run("INSERT INTO derivations VALUES (?, ?, ?, ?, ?)", [
        key,
        source,
        start,
        end,
        Number(shared),
      ]);
    }
    if (previous) {
      const markReplaced = "UPDATE memories SET replaced_by = ?, replaced_time = ? WHERE key = ?";
      await sql.run(markReplaced, memory.id, firstTime, previous.key);
    }
    if (previous || sources.length > 0) await updateLapses(sql, previous?.lineage ?? key);
    await enqueue(sql, scope, "notes", key);
    const place = previous && (await passagesOf(sql, previous.key)).at(0);
    return addToIndexes(sql, { scope, key, memory, keys }, passages, place);
  }

  async restOn(scope: string, id: string, sources: Pick<Memory, "scope" | "id">[]): Promise<void> {
    if (sources.length === 0) return;
    const { key, lineage } = await this.#require(scope, id);
    for (const source of sources) await derive(this.sql, key, source.scope, source.id);
    await updateLapses(this.sql, lineage);
  }

  async repeat(scope: string, id: string, at: Timestamp): Promise<void> {
    const row = await this.#require(scope, id);
    if (Date.parse(at) === Date.parse(row.at)) return;
    const [earlier, latest] = Date.parse(at) < Date.parse(row.at) ? [at, row.at] : [row.at, at];
    await this.#addRepeat(row.key, earlier);
    await this.sql.run(
      `UPDATE memories SET at = :latest, time = :time,
         first_time = (SELECT min(time) FROM repeats WHERE memory = :key) WHERE key = :key`,
      { latest, time: Date.parse(latest), key: row.key },
    );
    await enqueue(this.sql, row.scopeId, "links", row.key);
    await noteAmendment(this.sql, row.scopeId);
  }

  async setRetired(scope: string, id: string, at: Timestamp | null): Promise<void> {
    const { lineage, scopeId } = await this.#require(scope, id);
    await this.sql.run("UPDATE memories SET retired_at = ? WHERE lineage = ?", at, lineage);
    await updateLapses(this.sql, lineage);
    await noteAmendment(this.sql, scopeId);
  }

  async erase(scope: string, ids: string[], onErase?: (version: Version) => void): Promise<Erased> {
    const named = new Set<number>();
    for (const id of ids) {
      const row = await this.find(scope, id);
      if (row) named.add(row.lineage);
    }
    const erased = { versions: 0, derived: 0, steps: 0 };
    const lineages = new Set(named);
    for (const lineage of lineages) {
      for (const row of await this.lineage(lineage)) {
        for (const dependent of await this.#lineagesRestingOn(row.key)) lineages.add(dependent);
        erased.derived += await this.records.eraseThoseOn(row.key);
        erased.steps += await this.journal.withdrawRunsOn(row.key);
        const version = toIndexed(row);
        onErase?.(version);
        await removeFromIndexes(this.sql, version);
        await dropNotes(this.sql, row.key, "erased");
        await dequeue(this.sql, row.scopeId, row.key);
        await this.sql.run("DELETE FROM repeats WHERE memory = ?", row.key);
        await this.sql.run("DELETE FROM memories WHERE key = ?", row.key);
        await discard(this.sql, row.key, "erased");
        erased[named.has(lineage) ? "versions" : "derived"]++;
      }
    }
    // An empty scope is deleted too, because its name often identifies its owner.
    await this.sql.run(
      "DELETE FROM scopes WHERE name = ? AND NOT EXISTS (SELECT 1 FROM memories WHERE scope = scopes.id)",
      scope,
    );
    return erased;
  }

  async reindex(scope: string, id: string, passages: Passage[]): Promise<void> {
    const row = await this.find(scope, id);
    if (row === undefined) return;
    if (row.replacedBy === null) await updateLapses(this.sql, row.lineage);
    const old = await passagesOf(this.sql, row.key);
    if (await refreshIndexes(this.sql, toIndexed(row), old, passages)) return;
    const vectors = new Map(old.map(({ start, end, vector }) => [`${start}-${end}`, vector]));
    const fresh = passages.map((each) => ({ ...each, vector: vectors.get(`${each.start}-${each.end}`) }));
    const kept = fresh.map(({ vector }) => vector);
    await removeFromIndexes(this.sql, toIndexed(row), kept);
    const previous =
      old.length > 0 || row.replaces === null ? undefined : await this.find(scope, row.replaces);
    const place = (previous ? await passagesOf(this.sql, previous.key) : old).at(0);
    await addToIndexes(this.sql, toIndexed(row), fresh, place);
  }

  async repairIndexes(): Promise<void> {
    await repairIndexes(this.sql);
  }

  /** Every change to a memory begins with this look-up or with `find`, so none is made without its scope's lock. */
  protected override async scopeId(name: string): Promise<number> {
    await this.sql.lock(name);
    return super.scopeId(name);
  }

  protected override async find(scope: string, id: string): Promise<MemoryRow | undefined> {
    await this.sql.lock(scope);
    return super.find(scope, id);
  }

  /** A derivation may lead to a memory in another scope. */
  protected override async lineage(first: number): Promise<MemoryRow[]> {
    const rows = await super.lineage(first);
    return rows.length > 0 && (await this.sql.lock(rows[0].scope)) ? super.lineage(first) : rows;
  }

  async #lineagesRestingOn(key: number): Promise<number[]> {
    const { dialect } = this.sql;
    return this.sql.values(
      `SELECT m.lineage FROM derivations AS d ${dialect.join("memories", "m", "m.key = d.derived")}
       WHERE d.source = ? AND m.scope = (SELECT scope FROM memories WHERE key = d.source) AND NOT (d.shared = 1 AND EXISTS (
         SELECT 1 FROM memories AS v ${dialect.join("derivations", "other", "other.derived = v.key")}
         WHERE v.lineage = m.lineage AND other.shared = 1 AND other.source != d.source))`,
      key,
    );
  }

  async #addRepeat(key: number, at: Timestamp): Promise<void> {
    await this.sql.run(
      "INSERT INTO repeats VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
      key,
      Date.parse(at),
      at,
    );
  }

  async #require(scope: string, id: string): Promise<MemoryRow> {
    const row = await this.find(scope, id);
    if (row === undefined) throw noSuchMemory(scope, id);
    return row;
  }
}

function toIndexed(row: MemoryRow): Indexed {
  return { scope: row.scopeId, key: row.key, ...versionOf(row) };
}
