/** A menu as the network sees it: a row of numbers for each option. */
import type { TokenCounter } from "../../../core/text/tokens.ts";
import type { Embedder } from "../../../models/embedder.ts";
import { type Part, partsOf } from "../../agent/exchanges.ts";
import { dot } from "../../agent/similarity.ts";
import { type Kind, type Menu, OPTIONS } from "../episode/menus.ts";
import type { Observation } from "../episode/player.ts";
import { overlap, type Piece, pieceOf, type Statement, tokensOf } from "../episode/statement.ts";
import { KINSHIP_FEATURES, kinship, RELEVANCE_FEATURES, relevance } from "./relevance.ts";
import { type VectorOf, WORTH_FEATURES, worthAmong } from "./worth.ts";

export interface MenuFeatures {
  kind: Kind;
  rows: number[][];
}

export const WIDTHS: Record<Kind, number> = {
  revise: 5,
  admit: 2,
  evict: WORTH_FEATURES,
  retrieve: OPTIONS.retrieve.length,
  screen: KINSHIP_FEATURES,
  sift: RELEVANCE_FEATURES,
  condense: 3,
};

const REMEMBERED_TEXTS = 2000;
const NO_VECTOR = new Float32Array();

export async function vectorsFor(embedder: Embedder | undefined, statements: Statement[]): Promise<VectorOf> {
  const texts = statements.map(({ text }) => text);
  const vectors = new Map((await embedder?.embed(texts))?.map((vector, place) => [texts[place], vector]));
  return (text) => vectors.get(text) ?? NO_VECTOR;
}

/**
 * Computes the features of menus, and caches them, since a group's rollouts see the same pieces and texts.
 */
export class FeatureExtractor {
  readonly #embedder: Embedder | undefined;
  readonly #count: TokenCounter;
  readonly #worth = new WeakMap<Piece, Promise<(statement: Statement) => number[]>>();
  readonly #ofParts = new WeakMap<Part[], Promise<number[][]>>();
  readonly #statements = new Map<string, Statement>();

  constructor(embedder: Embedder | undefined, count: TokenCounter) {
    this.#embedder = embedder;
    this.#count = count;
  }

  async see(menu: Menu, observation: Observation): Promise<MenuFeatures> {
    return { kind: menu.kind, rows: await this.#rows(menu, observation) };
  }

  async #rows(menu: Menu, observation: Observation): Promise<number[][]> {
    switch (menu.kind) {
      case "evict":
        return menu.options.map(await this.#worthAmong(observation.pieces));
      case "admit":
        return yesOrNo([1, tokensOf(menu.pool) / Math.max(1, observation.room)]);
      case "revise":
        return yesOrNo(restatement(menu, await vectorsFor(this.#embedder, [menu.older, menu.newer])));
      case "screen":
      case "sift": {
        const rows = this.#ofParts.get(menu.parts) ?? this.#partRows(menu.parts, observation);
        this.#ofParts.set(menu.parts, rows);
        return yesOrNo((await rows)[menu.parts.indexOf(menu.part)]);
      }
      case "condense":
        return yesOrNo([
          1,
          Number(observation.stage === 3),
          Math.log(observation.context.parts().length / 4),
        ]);
      case "retrieve":
        return menu.options.map((_, place) => menu.options.map((_, column) => Number(column === place)));
    }
  }

  /** A piece always follows the same pieces, so the last piece serves as the cache key for the list. */
  #worthAmong(pieces: Piece[]): Promise<(statement: Statement) => number[]> {
    const latest = pieces[pieces.length - 1];
    const worth =
      this.#worth.get(latest) ??
      vectorsFor(this.#embedder, pieces.flat()).then((each) => worthAmong(pieces, each));
    this.#worth.set(latest, worth);
    return worth;
  }

  async #partRows(parts: Part[], { question, notes }: Observation): Promise<number[][]> {
    const shown = parts.map(({ text, line, exchange }) => ({
      ...this.#read(text),
      rank: line === undefined ? undefined : partsOf(exchange).findIndex((part) => part.line === line),
    }));
    if (question) return relevance(shown, question, await vectorsFor(this.#embedder, [...shown, question]));
    const stored = notes().map(({ text }) => this.#read(text));
    const vectorOf = await vectorsFor(this.#embedder, [...shown, ...stored]);
    return shown.map((each) => kinship(each, stored, vectorOf));
  }

  /** Parses a statement from its text, which is all that is known of a note after the context is reset. */
  #read(text: string): Statement {
    if (this.#statements.size > REMEMBERED_TEXTS) this.#statements.clear();
    const [, title = "", sentence = text] = /^(.{1,100}?): (.+)$/.exec(text) ?? [];
    const statement = this.#statements.get(text) ?? pieceOf(title, [sentence], this.#count)[0];
    this.#statements.set(text, statement);
    return statement;
  }
}

/** Builds the rows of a yes-or-no menu. The first option changes nothing, so its features are all zero. */
function yesOrNo(features: number[]): number[][] {
  return [features.map(() => 0), features];
}

function restatement({ older, newer }: Record<"older" | "newer", Statement>, vectorOf: VectorOf): number[] {
  const shared = (field: "terms" | "details"): number =>
    overlap(older.wording[field], newer.wording[field]) / Math.max(1, older.wording[field].size);
  const cosine = dot(vectorOf(older.text), vectorOf(newer.text));
  return [
    1,
    2 * Number(older.subject === newer.subject),
    4 * cosine - 3,
    4 * shared("terms") - 2,
    4 * shared("details") - 2,
  ];
}
