import { asData, DATA_NOTICE } from "../../../core/prompt.ts";
import { lineOf } from "../../agent/listing.ts";
import type { PolicyNote } from "./notes.ts";
import { type Piece, tokensOf } from "./statement.ts";

export const TURNS = { 1: 4, 2: 4, 3: 6 } as const;

export const TIDY_CUE = "Tidy your context.";

export function instructions(window: number): string {
  return `You manage your own memory through tools, in three stages. ${DATA_NOTICE}

1. Information arrives piece by piece. Store what a later question may need, within your budget. Call finish for the next piece.
2. Your context is emptied, and new messages arrive. Most are distractions, but one may be needed. Filter or summarise, then call finish.
3. The question comes. Retrieve what you need, remove what you do not, and call answer within ${TURNS[3]} turns.

From stage 2 on, keep your context under ${window} tokens: the smaller the better, as long as it holds what the question needs.`;
}

/** When the piece does not fit, every note is shown, as any of them may be evicted. */
export function pieceMessage(piece: Piece, related: PolicyNote[], notes: PolicyNote[], room: number): string {
  const free = room - tokensOf(notes);
  const list = (tag: string, some: PolicyNote[]): string[] =>
    some.length > 0 ? [asData(tag, some.map(lineOf).join("\n"))] : [];
  return [
    asData("piece", piece.map(({ text }) => text).join("\n")),
    ...list("related", related),
    ...list("other-notes", tokensOf(piece) > free ? notes.filter((note) => !related.includes(note)) : []),
    `Your notes have room for ${free} more tokens, of ${room}.`,
  ].join("\n");
}
