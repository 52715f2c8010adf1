/** The files of other memory products. */
import * as z from "zod/mini";
import { groupBy } from "../../core/batches.ts";
import { fingerprint } from "../../core/digest.ts";
import { periodOf } from "../../core/time.ts";
import { validate } from "../../core/validate.ts";
import type { Entry, Fields } from "./entry.ts";

const ENTITY = z.object({
  name: z.string(),
  entityType: z.optional(z.string()),
  observations: z.array(z.string()),
});
const RELATION = z.object({ from: z.string(), to: z.string(), relationType: z.string() });
const OPEN_MEMORY = z.object({
  user: z.object({ user_id: z.nullish(z.string()) }),
  memories: z.array(z.record(z.string(), z.unknown())),
  categories: z.nullish(z.array(z.object({ id: z.string(), name: z.string() }))),
  memory_categories: z.nullish(z.array(z.object({ memory_id: z.string(), category_id: z.string() }))),
});

/** Reads a Mem0 record. Mem0's Python client writes snake_case, and its TypeScript client camelCase. */
export function mem0Entries(row: Fields, place: string): Entry[] {
  const [user, agent, run] = ["user", "agent", "run"].map((who) => row[`${who}_id`] ?? row[`${who}Id`]);
  const scope = user ? `users/${user}` : agent ? `agents/${agent}` : run ? `runs/${run}` : undefined;
  const message = {
    text: row.memory,
    kind: "note",
    ref: row.id,
    thread: run,
    at: row.updated_at ?? row.updatedAt ?? row.created_at ?? row.createdAt,
    expires: endOfLastDay(row.expiration_date ?? row.expirationDate),
    tags: row.categories,
    metadata: { ...(agent ? { agent } : {}), ...(row.metadata as object) },
    revises: true,
  };
  return [{ place, message, owner: scope ? { scope } : undefined }];
}

/** Mem0 still shows a memory on its expiration date. */
function endOfLastDay(date: unknown): unknown {
  return typeof date === "string" && /^\d{4}-\d\d-\d\d$/.test(date) ? new Date(periodOf(date).until) : date;
}

/** Reads OpenMemory's backup, which also holds the rows that its user deleted, archived or paused. */
export function openMemoryEntries(backup: Fields, file: string): Entry[] {
  const { user, memories, ...tables } = validate(OPEN_MEMORY, backup, "It is not an OpenMemory backup");
  const names = new Map(tables.categories?.map(({ id, name }) => [id, name]));
  const links = groupBy(tables.memory_categories ?? [], ({ memory_id }) => memory_id);
  return memories.flatMap(({ content, state = "active", ...row }, index) => {
    const place = `${file} record ${index + 1}`;
    if (state !== "active") return { place, skip: `It is marked as ${state}.` };
    const categories = links.get(String(row.id))?.flatMap(({ category_id }) => names.get(category_id) ?? []);
    return mem0Entries({ ...row, memory: content, user_id: user.user_id, categories }, place);
  });
}

/**
 * Turns a line of the MCP reference server's graph into sentences. The file has no ids or times, so each
 * sentence's digest is its `ref`.
 */
export function graphEntries(row: Fields, place: string): Entry[] {
  const note = (text: string, tags: string[]): Entry => ({
    place,
    message: { text, kind: "note", tags, ref: fingerprint(text) },
  });
  if (row.type === "relation") {
    const { from, to, relationType } = validate(RELATION, row, "It is not a relation");
    return [note(`${from} ${relationType.replaceAll("_", " ")} ${to}`, [from, to])];
  }
  const { name, entityType, observations } = validate(ENTITY, row, "It is not an entity");
  const subject = entityType ? `${name} (${entityType})` : name;
  return (observations.length > 0 ? observations.map((each) => `${subject}: ${each}`) : [subject]).map(
    (text) => note(text, [name]),
  );
}
