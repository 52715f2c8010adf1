import type { Reminder, Rule, Steering } from "../recall/types.ts";
import type { Database } from "../store/database.ts";
import type { RecordCollection, Records } from "../store/records.ts";

export type SteeringRecords = { rules: Rule; reminders: Reminder; ratings: number };

export function steeringCollection(scope: string, collection: keyof SteeringRecords): RecordCollection {
  return { scope, collection };
}

export async function listRecords<Name extends keyof SteeringRecords>(
  records: Records,
  scope: string,
  name: Name,
): Promise<SteeringRecords[Name][]> {
  return (await records.list<SteeringRecords[Name]>(steeringCollection(scope, name))).map(
    ({ value }) => value,
  );
}

export function steeringOf(
  database: Database,
  scopes: string[],
): Promise<Steering & { reminders: Reminder[] }> {
  return database.read(async ({ records }) => {
    const rules: Steering["rules"] = [];
    const reminders: Reminder[] = [];
    const rated: string[] = [];
    for (const scope of scopes) {
      for (const rule of await listRecords(records, scope, "rules")) rules.push({ ...rule, scope });
      reminders.push(...(await listRecords(records, scope, "reminders")));
      if (!(await records.isEmpty(steeringCollection(scope, "ratings")))) rated.push(scope);
    }
    const ratingsOf = (ids: string[]): Promise<Map<string, number>> =>
      database.read((reader) => ratingsIn(reader.records, rated, ids));
    return { rules, reminders, ...(rated.length > 0 && { ratingsOf }) };
  });
}

async function ratingsIn(records: Records, scopes: string[], ids: string[]): Promise<Map<string, number>> {
  const ratings = new Map<string, number>();
  for (const scope of scopes) {
    for (const { key, value } of await records.list<number>(steeringCollection(scope, "ratings"), ids))
      ratings.set(key, value);
  }
  return ratings;
}
