import * as z from "zod/mini";
import type { Memory } from "../../core/memory.ts";
import { asData, DATA_NOTICE } from "../../core/prompt.ts";
import type { MemoryServices } from "../../memory/services.ts";
import { DERIVED_FACT } from "../../recall/leads.ts";
import { related } from "../../recall/related.ts";
import type { Chat } from "../../runs/chat.ts";
import { structured } from "../../runs/structured.ts";

export const PAIRS_AT_ONCE = 40;

const INSTRUCTIONS = `You are given pairs of facts, an older and a newer. Name the pairs in which the newer one makes the older one untrue now: they are about the same subject and cannot both hold, as with a changed name, home, job or decision. ${DATA_NOTICE}

Facts that add to one another, repeat one another, or tell of two separate events do not conflict. When in doubt, they do not. Give a short reason for each pair that you name.`;

type Dated = Pick<Memory, "id" | "text" | "at">;

export interface Pair {
  older: Dated;
  newer: Dated;
}

/** Pairs each of these facts with the few closest facts that were said at a different time. */
export async function closePairs(
  { database, embedding }: MemoryServices,
  scope: string,
  ids: string[],
): Promise<Pair[]> {
  const [embedder] = await Promise.allSettled([embedding.embedder(scope)]);
  const index = await database.search([scope], { now: Date.now(), kind: [DERIVED_FACT] });
  const pairs = new Map<string, Pair>();
  for (const id of ids) {
    const fact = await database.read((reader) => reader.get(scope, id));
    if (!fact) continue;
    const vector = embedder.status === "fulfilled" ? (await embedder.value.embed([fact.text]))[0] : undefined;
    for (const other of await related(index, fact.text, vector, id)) {
      const [older, newer] = [fact, other]
        .map(({ id, text, at }) => ({ id, text, at }))
        .sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
      const mayConflict = Date.parse(older.at) < Date.parse(newer.at) && older.text !== newer.text;
      if (mayConflict) pairs.set(`${older.id} ${newer.id}`, { older, newer });
    }
  }
  return [...pairs.values()];
}

export async function conflictsAmong(
  chat: Chat,
  key: string,
  pairs: Pair[],
): Promise<(Pair & { reason: string })[]> {
  const conflict = z.object({
    pair: z.int().check(z.minimum(1), z.maximum(pairs.length)),
    reason: z.string().check(z.trim(), z.minLength(1)),
  });
  const line = ({ at, text }: Dated): string => `(${at.slice(0, 10)}) ${JSON.stringify(text)}`;
  const lines = pairs.map(
    ({ older, newer }, place) => `${place + 1}. Older ${line(older)} Newer ${line(newer)}`,
  );
  const { conflicts } = await structured(chat, key, {
    system: INSTRUCTIONS,
    prompt: asData("pairs", lines.join("\n")),
    schema: z.object({ conflicts: z.array(conflict) }),
  });
  return conflicts.map(({ pair, reason }) => ({ ...pairs[pair - 1], reason }));
}
