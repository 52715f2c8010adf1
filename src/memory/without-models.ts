/**
 * Writing for a caller who cannot wait for the tokenizer to load. A text's bytes stand in for its tokens, which are
 * never more, so budgets hold. The next recall that is in no such hurry counts them properly.
 */
import { DEFAULTS, type Draft, prepare } from "./draft.ts";
import { addMemory, type Receipt } from "./remember.ts";
import type { MemoryServices } from "./services.ts";

/** Stores a memory as `remember` does, but with no vector and no look for close ones. */
export async function rememberWithoutModels(
  { database, redacts }: MemoryServices,
  scope: string,
  draft: Draft,
): Promise<Pick<Receipt, "id" | "status" | "redacted">> {
  const prepared = await prepare(scope, draft, {
    inherited: DEFAULTS,
    redacts,
    countTokens: Buffer.byteLength,
  });
  return database.write(async (writer) => {
    const { id, status } = await addMemory(writer, prepared);
    await writer.backlog.add(scope, "index", [id]);
    return { id, status, redacted: prepared.redacted };
  });
}
