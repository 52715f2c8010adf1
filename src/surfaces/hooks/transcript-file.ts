import { createReadStream, existsSync } from "node:fs";
import { isFields } from "../../formats/imports/entry.ts";
import { readJsonLinesOrFaults } from "../../formats/json-lines.ts";
import { saidIn, type TranscriptMessage } from "../../formats/transcript.ts";

export const EDITING_TOOLS = ["Edit", "MultiEdit", "Write", "NotebookEdit"];

/** What was said in a transcript, and the files that were edited, the latest first. Its last line may be half written. */
export async function readTranscript(
  path: string | undefined,
): Promise<{ turns: TranscriptMessage[]; files: string[] }> {
  const turns: TranscriptMessage[] = [];
  const files: string[] = [];
  if (!path || !existsSync(path)) return { turns, files };
  for await (const row of readJsonLinesOrFaults(createReadStream(path), path)) {
    if (!("value" in row && isFields(row.value))) continue;
    const said = saidIn(row.value, { asides: true });
    if (said) turns.push(said);
    const { message } = row.value;
    for (const block of isFields(message) && Array.isArray(message.content) ? message.content : []) {
      const file = EDITING_TOOLS.includes(block?.name) && editedFile(block.input);
      if (file) files.push(file);
    }
  }
  return { turns, files: [...new Set(files.reverse())] };
}

export function editedFile(input: unknown): string | undefined {
  const file = isFields(input) && (input.file_path ?? input.notebook_path);
  return typeof file === "string" ? file : undefined;
}
