import { BethinkError } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { splitSentences } from "../../core/text/sentences.ts";
import { AGENT_NOTE } from "../../memory/notes/authors.ts";
import { remember } from "../../memory/remember.ts";
import type { MemoryServices } from "../../memory/services.ts";
import { type LoadedPolicy, scorePieces, splitIntoPieces } from "./compact/conversation.ts";
import { type Piece, type Statement, tokensOf } from "./episode/statement.ts";

export interface Promotion {
  /** In the order in which they were said. `source` is the id of the message. */
  notes: { id: string; text: string; source: string; status: "stored" | "duplicate" }[];
  sentences: number;
}

/** Selects the highest-scoring sentences within a share of the text, or with no policy the latest. */
export async function worthKeeping(
  pieces: Piece[],
  room: number,
  policy?: LoadedPolicy,
): Promise<Set<Statement>> {
  const worth = policy && (await scorePieces(policy, pieces));
  const ranked = pieces.flat().reverse();
  if (worth) ranked.sort((a, b) => (worth.get(b) ?? 0) - (worth.get(a) ?? 0));
  const kept = new Set<Statement>();
  let free = room * tokensOf(ranked);
  for (const statement of ranked) {
    if (statement.tokens > free) continue;
    kept.add(statement);
    free -= statement.tokens;
  }
  return kept;
}

/**
 * Copies the sentences of a thread that the policy would keep into notes that cite them. The thread is not
 * touched.
 */
export async function promote(
  services: MemoryServices,
  policy: LoadedPolicy,
  { scope, thread, room }: { scope: string; thread: string; room: number },
): Promise<Promotion> {
  const filter = { now: Date.now(), thread: [thread] };
  const latest = await services.database.read((reader) =>
    reader.list(scope, filter, { limit: LIMITS.items }),
  );
  if (latest.length === 0)
    throw new BethinkError(
      "not_found",
      `The scope ${JSON.stringify(scope)} has no thread ${JSON.stringify(thread)}.`,
    );
  const messages = latest.reverse();
  const pieces = await splitIntoPieces(messages.map(({ text }) => text));
  const kept = await worthKeeping(pieces, room, policy);

  const notes: Promotion["notes"] = [];
  for (const [place, { id: source, text: said, speaker, at }] of messages.entries()) {
    for (const span of splitSentences(said).filter((_, position) => kept.has(pieces[place][position]))) {
      const text = said.slice(span.start, span.end);
      const note = { text, kind: AGENT_NOTE, speaker, at, sources: [{ id: source, ...span }] };
      const { id, status } = await remember(services, scope, note);
      notes.push({ id, text, source, status });
    }
  }
  return { notes, sentences: pieces.flat().length };
}
