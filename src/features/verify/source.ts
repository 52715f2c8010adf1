import type { Span } from "../../core/memory.ts";
import { splitSentences } from "../../core/text/sentences.ts";
import { splitPassages } from "../../core/text/split.ts";
import { findGrids, type Grid } from "./grids.ts";
import { respell } from "./spelling.ts";
import { termSet } from "./terms.ts";
import type { Evidence } from "./types.ts";

/** A source, analysed once for all the claims on it, and only as far as they need. */
export class Source {
  readonly #text: string;
  readonly #byWording: Map<string, Evidence>;
  readonly #sentences: Evidence[];
  #index: SourceIndex | undefined;
  #grids: Grid[] | undefined;

  constructor(text: string) {
    this.#text = text;
    this.#sentences = splitSentences(text).map((span) => evidenceAt(text, span));
    this.#byWording = new Map(
      this.#sentences.toReversed().map((each) => [normaliseWording(each.text), each]),
    );
  }

  /** The sentences that the claim repeats, if it is nothing but whole sentences that follow one another here. */
  quotedBy(claim: string): Evidence[] | undefined {
    const whole = this.#byWording.get(normaliseWording(claim));
    if (whole) return [whole];
    const parts = splitSentences(claim).map(({ start, end }) => normaliseWording(claim.slice(start, end)));
    const first = parts.length > 1 ? this.#byWording.get(parts[0]) : undefined;
    if (!first) return undefined;
    const place = this.#sentences.indexOf(first);
    const run = this.#sentences.slice(place, place + parts.length);
    return parts.every((part, step) => part === normaliseWording(run[step]?.text ?? "")) ? run : undefined;
  }

  get index(): SourceIndex {
    this.#index ??= buildIndex(this.#sentences.flatMap((sentence) => inPieces(this.#text, sentence)));
    return this.#index;
  }

  /** The tables and lists that hold any of these sentences. */
  gridsWith(sentences: Evidence[]): Grid[] {
    this.#grids ??= findGrids(this.#text, this.index.sentences);
    return this.#grids.filter(({ head, rows }) => {
      const [first, last] = [(head ?? rows[0]).sentences[0], rows.at(-1)?.sentences.at(-1)];
      return last && sentences.some(({ start }) => start >= first.start && start < last.end);
    });
  }
}

export interface SourceIndex {
  sentences: Evidence[];
  /** For each term, the places of the sentences that have it. */
  postings: Map<string, number[]>;
}

function buildIndex(sentences: Evidence[]): SourceIndex {
  const postings = new Map<string, number[]>();
  sentences.forEach(({ text }, place) => {
    for (const term of termSet(respell(text))) {
      const places = postings.get(term) ?? [];
      places.push(place);
      postings.set(term, places);
    }
  });
  return { sentences, postings };
}

/** Splits an overlong sentence, such as an unpunctuated transcript, into pieces that a model can read. */
function inPieces(source: string, sentence: Evidence): Evidence[] {
  return splitPassages(sentence.text).map(({ start, end }) =>
    evidenceAt(source, { start: sentence.start + start, end: sentence.start + end }),
  );
}

function evidenceAt(source: string, { start, end }: Span): Evidence {
  return { start, end, text: source.slice(start, end) };
}

/** Leaves out what a faithful copy may change: spacing, the style of quotes, a list mark and the full stop. */
function normaliseWording(sentence: string): string {
  return sentence
    .normalize("NFC")
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/\s+/g, " ")
    .trim()
    .replace(/^(?:[-*+•]|#{1,6}|\d{1,3}[.)]) | ?[.。]$/g, "");
}
