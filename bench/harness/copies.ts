import { batches } from "../../src/core/batches.ts";
import { newId } from "../../src/core/digest.ts";
import type { Message } from "../../src/formats/datasets/dataset.ts";
import { DEFAULTS, type Prepared, prepare } from "../../src/memory/draft.ts";
import type { Embedder } from "../../src/models/embedder.ts";
import { textToEmbed } from "../../src/recall/passages.ts";
import type { Database } from "../../src/store/database.ts";

const BATCH = 10_000;

/** A message that is analysed and embedded once, however often it is written. Importing each copy takes five times as long. */
export interface Original extends Prepared {
  vectors: Float32Array[];
}

export async function originalsOf(messages: Message[], embedder: Embedder): Promise<Original[]> {
  const originals = [];
  for (const message of messages) {
    const prepared = await prepare("", message, {
      inherited: { ...DEFAULTS, kind: "message" },
      redacts: false,
    });
    const vectors = await embedder.embed(prepared.passages.map((span) => textToEmbed(prepared.memory, span)));
    originals.push({ ...prepared, vectors });
  }
  return originals;
}

/** Each `copy` has threads of its own. */
export async function writeCopy(
  database: Database,
  embedder: Embedder,
  originals: Original[],
  { scope, copy }: { scope: string; copy: number },
): Promise<void> {
  for await (const batch of batches(originals, BATCH)) {
    const embedded = await database.write([scope], async (writer) => {
      const written = [];
      for (const { memory, passages, vectors } of batch) {
        const thread = memory.thread && `${copy}/${memory.thread}`;
        const row = { memory: { ...memory, id: newId(), scope, thread, ref: null }, keys: [], sources: [] };
        const ids = await writer.insert(row, passages);
        written.push(...ids.map((passage, place) => ({ passage, vector: vectors[place] })));
      }
      return written;
    });
    await database.vectors.save(scope, embedder, embedded);
  }
}
