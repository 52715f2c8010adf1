import { createReadStream, existsSync } from "node:fs";
import { isFields } from "../../../formats/imports/entry.ts";
import { readJsonLinesOrFaults } from "../../../formats/json-lines.ts";
import type { Said } from "../../../formats/said.ts";
import { editedFile, saidIn } from "../../../formats/transcript.ts";
import type { Transcript } from "../event.ts";

/**
 * Reads a transcript whose last line may be half written. The agent's asides are kept, because a decision is often
 * stated just before the call that acts on it.
 */
export async function readTranscript(path: string): Promise<Transcript> {
  const turns: Said[] = [];
  const files: string[] = [];
  if (!existsSync(path)) return { turns, files };
  for await (const row of readJsonLinesOrFaults(createReadStream(path), path)) {
    if (!("value" in row && isFields(row.value))) continue;
    turns.push(...saidIn(row.value, { asides: true }));
    const { message } = row.value;
    for (const block of isFields(message) && Array.isArray(message.content) ? message.content : []) {
      const file = editedFile(block?.name, block?.input);
      if (file) files.push(file);
    }
  }
  return { turns, files: [...new Set(files.reverse())] };
}
