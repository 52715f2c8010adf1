/**
 * Writes for a caller that cannot wait for the tokenizer to load. A text's byte count is used as its token
 * count, which it never underestimates, so budgets hold. A later recall counts the tokens properly.
 */
import { DEFAULTS, type Draft, prepare } from "./draft.ts";
import { addMemory, type Receipt } from "./remember.ts";
import type { MemoryServices } from "./services.ts";

/** Stores a memory as `remember` does, but without embedding it or searching for related memories. */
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
  return database.write([scope], async (writer) => {
    const { id, status } = await addMemory(writer, prepared);
    await writer.backlog.add(scope, "index", [id]);
    return { id, status, redacted: prepared.redacted };
  });
}
