import { Tokenizer } from "@huggingface/tokenizers";
import type { Settings } from "./settings.ts";

/** A huge text is cut by characters first, to spare work. Prose has about four to a token. */
const MOST_CHARACTERS_PER_TOKEN = 16;

export interface Tokens {
  ids: number[];
  /** Which text of a pair each token belongs to. */
  types: number[];
}

export type Tokenize = (text: string, pair?: string) => Tokens;

/** Input that is too long for the model is cut from the end. In a pair, the longer text is cut first. */
export function createTokenize({ tokenizer: definition, tokenizerConfig, maxTokens }: Settings): Tokenize {
  const tokenizer = new Tokenizer(definition, tokenizerConfig);
  const split = (text: string): string[] =>
    tokenizer.tokenize(text.slice(0, maxTokens * MOST_CHARACTERS_PER_TOKEN));
  const addSpecialTokens = (
    first: string[],
    second?: string[],
  ): { tokens: string[]; token_type_ids?: number[] } => tokenizer.post_processor(first, second, true);
  const roomForOne = maxTokens - addSpecialTokens([]).tokens.length;
  const roomForTwo = maxTokens - addSpecialTokens([], []).tokens.length;

  return (text, pair) => {
    const { tokens, token_type_ids } =
      pair === undefined
        ? addSpecialTokens(split(text).slice(0, roomForOne))
        : addSpecialTokens(...fitPair(split(text), split(pair), roomForTwo));
    return {
      ids: tokens.map((token) => tokenizer.token_to_id(token) ?? tokenizer.model.unk_token_id),
      types: token_type_ids ?? tokens.map(() => 0),
    };
  };
}

/**
 * Guesses from the vocabulary: English word pieces are over 90% ASCII. Other tokenizers give no such sign.
 */
export function isEnglishOnly({ tokenizer }: Settings): boolean {
  const { type, vocab } = (tokenizer as { model: { type?: string; vocab: object } }).model;
  if (type !== "WordPiece") return false;
  const pieces = Object.keys(vocab);
  return pieces.filter((piece) => /^[!-~]+$/.test(piece)).length > 0.9 * pieces.length;
}

function fitPair(first: string[], second: string[], room: number): [string[], string[]] {
  const kept = first.slice(0, Math.max(Math.floor(room / 2), room - second.length));
  return [kept, second.slice(0, room - kept.length)];
}
