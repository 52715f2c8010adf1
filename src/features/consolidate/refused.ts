/** The memories that a model refused to read. It is not asked again, but any other model is. */
import { counted } from "../../core/text/phrases.ts";
import type { Reader, Row, Writer } from "../../store/database.ts";
import type { RecordCollection } from "../../store/records.ts";

const IDS_SHOWN = 10;

const collectionOf = (scope: string): RecordCollection => ({ scope, collection: "consolidation-refused" });

/** The current memories that other models refused, and this one has not. */
export async function refusedByOthers(
  reader: Reader,
  scope: string,
  model: string,
): Promise<Row["memory"][]> {
  const memories: Row["memory"][] = [];
  for (const { key, value } of await reader.records.list<string[]>(collectionOf(scope))) {
    const memory = value.includes(model) ? undefined : await reader.get(scope, key);
    if (memory && !memory.replacedBy && memory.retiredAt === null) memories.push(memory);
  }
  return memories;
}

/** Of the memories that a model was shown, marks those that it refused, and clears the marks of the rest. */
export async function saveRefusals(
  { records }: Writer,
  scope: string,
  model: string,
  { shown, refused }: Record<"shown" | "refused", string[]>,
): Promise<void> {
  const collection = collectionOf(scope);
  const earlier = new Map((await records.list<string[]>(collection)).map(({ key, value }) => [key, value]));
  for (const id of shown) {
    if (refused.includes(id)) await records.put(collection, id, [...(earlier.get(id) ?? []), model], [id]);
    else if (earlier.has(id)) await records.delete(collection, id);
  }
}

export function refusalNotices(model: string, ids: string[]): string[] {
  if (ids.length === 0) return [];
  const listed = [...ids.slice(0, IDS_SHOWN), ...(ids.length > IDS_SHOWN ? ["…"] : [])].join(", ");
  return [
    `${model} refused to read ${counted(ids.length, "memory", "memories")}, in whole or in part: ${listed}. Recall is not affected, and another model is offered those that were not read at all.`,
  ];
}
