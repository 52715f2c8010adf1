import { BethinkError } from "../core/errors.ts";
import { type ChatRequest, estimateTokens, type Tokens } from "../models/chat/types.ts";
import type { Usage } from "../store/journal.ts";
import { RunPaused } from "./pause.ts";

/** The price of a million tokens, in any one currency. */
export type Price = Tokens;

export interface Caps {
  maxTokens?: number;
  maxCost?: number;
}

/** What a reply is expected to take, when its request sets no limit. */
const USUAL_OUTPUT = 500;

export function costOf({ input, output }: Tokens, price: Price | undefined): number | null {
  return price ? (input * price.input + output * price.output) / 1e6 : null;
}

/** Pauses a run before a call that would take it past a cap, counting the calls that are under way. */
export class Spending {
  readonly #caps: Caps;
  readonly #spent: () => Usage;
  readonly #reserved = new Set<{ tokens: number; cost: number }>();

  constructor(caps: Caps, spent: () => Usage) {
    this.#caps = caps;
    this.#spent = spent;
  }

  /** Reserves a call's expected usage. Call the returned function once the call is charged, or has failed. */
  reserve(model: string, price: Price | undefined, request: ChatRequest): (() => void) | undefined {
    const { maxTokens, maxCost } = this.#caps;
    if (maxTokens === undefined && maxCost === undefined) return undefined;
    const expected = { input: estimateTokens(request), output: request.maxTokens ?? USUAL_OUTPUT };
    const cost = costOf(expected, price);
    if (maxCost !== undefined && cost === null) {
      throw new BethinkError("invalid", `A cap on cost needs a price for ${model} in the "prices" setting.`);
    }
    const claim = { tokens: expected.input + expected.output, cost: cost ?? 0 };
    const spent = this.#spent();
    const total = (part: keyof typeof claim): number =>
      [...this.#reserved].reduce((sum, each) => sum + each[part], claim[part]);
    if (spent.inputTokens + spent.outputTokens + total("tokens") > (maxTokens ?? Infinity)) {
      throw new RunPaused(
        "held",
        `The next call could pass the cap of ${maxTokens} tokens. Raise --max-tokens to go on.`,
      );
    }
    if ((spent.cost ?? 0) + total("cost") > (maxCost ?? Infinity)) {
      throw new RunPaused(
        "held",
        `The next call could pass the cost cap of ${maxCost}. Raise --max-cost to go on.`,
      );
    }
    this.#reserved.add(claim);
    return () => this.#reserved.delete(claim);
  }
}
