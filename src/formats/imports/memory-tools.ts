/** The files of other memory products. */
import * as z from "zod/mini";
import { fingerprint } from "../../core/digest.ts";
import { validate } from "../../core/validate.ts";
import { type Entry, type Fields, timeIn } from "./entry.ts";

const ENTITY = z.object({
  name: z.string(),
  entityType: z.optional(z.string()),
  observations: z.array(z.string()),
});
const RELATION = z.object({ from: z.string(), to: z.string(), relationType: z.string() });

/** Reads a Mem0 record. Mem0's Python client writes snake_case, and its TypeScript client camelCase. */
export function mem0Entries(row: Fields, place: string): Entry[] {
  const [user, agent, run] = ["user", "agent", "run"].map((who) => row[`${who}_id`] ?? row[`${who}Id`]);
  const scope = user ? `users/${user}` : agent ? `agents/${agent}` : run ? `runs/${run}` : undefined;
  const message = {
    text: row.memory,
    kind: "note",
    ref: row.id,
    thread: run,
    at: timeIn(row.updated_at ?? row.updatedAt ?? row.created_at ?? row.createdAt),
    expires: row.expiration_date,
    tags: row.categories,
    metadata: { ...(agent ? { agent } : {}), ...(row.metadata as object) },
    revises: true,
  };
  return [{ place, message, owner: scope ? { scope } : undefined }];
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
