import { defaultDevice, init, jit, nn, numpy as np, valueAndGrad } from "@jax-js/jax";
import { CLIP } from "../grpo.ts";
import type { AdvantagedStep } from "../learner.ts";
import type { MenuFeatures } from "./features.ts";
import { HIDDEN } from "./network.ts";

/** The JIT compiles each new array shape, so steps go in fixed-size chunks and menus are padded. */
const CHUNK = 64;
const OPTIONS_STEP = 8;
const IMPOSSIBLE = -1e9;

export interface JudgedStep extends AdvantagedStep<MenuFeatures> {
  /** The log-probability of the chosen option under the frozen reference. */
  reference: number;
}

type Given = Record<"logProbability" | "reference" | "advantage", np.Array>;
type Chunk = Given & Record<"rows" | "padding" | "chosen" | "counted" | "kl", np.Array>;

/** Each step's loss: the clipped, importance-weighted advantage, against an estimate of the KL divergence. */
export function grpoLoss(
  now: np.Array,
  { logProbability, reference, advantage }: Given,
  kl: np.ArrayLike,
): np.Array {
  const ratio = np.exp(now.ref.sub(logProbability));
  const gain = np.minimum(ratio.ref.mul(advantage.ref), np.clip(ratio, 1 - CLIP, 1 + CLIP).mul(advantage));
  const gap = reference.sub(now);
  return np.exp(gap.ref).sub(gap).sub(1).mul(kl).sub(gain);
}

function totalLoss(weights: np.Array, { rows, padding, chosen, counted, kl, ...given }: Chunk): np.Array {
  const width = rows.shape[1];
  const split = width * (1 + HIDDEN);
  const direct = weights.ref.slice([0, width]);
  const hidden = weights.ref.slice([width, split]).reshape([HIDDEN, width]).transpose();
  const scores = np.dot(rows.ref, direct).add(np.dot(np.tanh(np.dot(rows, hidden)), weights.slice([split])));
  const now = nn.logSoftmax(scores.reshape(padding.shape).add(padding)).mul(chosen).sum(1);
  return grpoLoss(now, given, kl).mul(counted).sum();
}

const differentiate = jit(valueAndGrad(totalLoss));

export async function startAutograd(): Promise<void> {
  await init("wasm");
  defaultDevice("wasm");
}

/** The mean loss of steps on one kind of menu, and its gradient. */
export function gradientOf(
  weights: number[],
  steps: JudgedStep[],
  kl: number,
): { loss: number; gradient: number[] } {
  const total = { loss: 0, gradient: weights.map(() => 0) };
  const bySize = steps.toSorted((a, b) => a.seen.rows.length - b.seen.rows.length);
  for (let start = 0; start < steps.length; start += CHUNK) {
    const chunk = buildChunk(bySize.slice(start, start + CHUNK), kl);
    const [loss, gradient] = differentiate(np.array(Float32Array.from(weights)), chunk);
    total.loss += loss.item() / steps.length;
    for (const [place, slope] of gradient.dataSync().entries()) total.gradient[place] += slope / steps.length;
  }
  return total;
}

function buildChunk(steps: JudgedStep[], kl: number): Chunk {
  const widest = steps[steps.length - 1].seen.rows;
  const options = widest.length === 2 ? 2 : OPTIONS_STEP * Math.ceil(widest.length / OPTIONS_STEP);
  const width = widest[0].length;
  const rows = new Float32Array(CHUNK * options * width);
  const padding = new Float32Array(CHUNK * options);
  const chosen = new Float32Array(CHUNK * options);
  for (const [place, step] of steps.entries()) {
    const first = place * options;
    for (const [option, row] of step.seen.rows.entries()) rows.set(row, (first + option) * width);
    padding.fill(IMPOSSIBLE, first + step.seen.rows.length, first + options);
    chosen[first + step.chosen] = 1;
  }
  const column = (value: (step: JudgedStep) => number): np.Array =>
    np.array(
      Float32Array.from({ length: CHUNK }, (_, place) => (place < steps.length ? value(steps[place]) : 0)),
    );
  return {
    rows: np.array(rows, { shape: [CHUNK * options, width] }),
    padding: np.array(padding, { shape: [CHUNK, options] }),
    chosen: np.array(chosen, { shape: [CHUNK, options] }),
    logProbability: column((step) => step.logProbability),
    reference: column((step) => step.reference),
    advantage: column((step) => step.advantage),
    counted: column(() => 1),
    kl: column(() => kl),
  };
}
