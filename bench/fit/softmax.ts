import { softmax } from "../../src/recall/network.ts";

/** One question's candidates as rows of signals, and how much of its evidence each of them is. */
export interface Example {
  rows: Float32Array[];
  targets: number[];
}

/** What the weights are pulled towards, and as hard as how many questions would pull. */
export interface Prior {
  weights: number[];
  strength: number;
}

const MOST_STEPS = 30;
const SETTLED = 0.05;
/** A row this unlikely adds nothing to the curvature that would change a step. */
const NEGLIGIBLE = 2e-3;

/**
 * The non-negative weights under which a softmax over each example's rows best predicts its targets,
 * by projected Newton steps from `start`. Only the columns in `used` may be other than 0.
 */
export function fitWeights(
  examples: Example[],
  used: boolean[],
  start: number[] = used.map(() => 0),
  prior: Prior = { weights: used.map(() => 0), strength: 1 },
): number[] {
  let weights = start.map((weight, column) => (used[column] ? weight : 0));
  let here = assess(examples, weights, prior);
  for (let steps = 0; steps < MOST_STEPS; steps++) {
    const { loss, gradient, curvature } = here;
    const free = [...used.keys()].filter(
      (column) => used[column] && (weights[column] > 0 || gradient[column] < 0),
    );
    const step = solve(
      free.map((row) => free.map((column) => curvature[Math.max(row, column)][Math.min(row, column)])),
      free.map((column) => gradient[column]),
    );
    const from = weights;
    let size = 1;
    do {
      weights = from.map((weight, column) => Math.max(weight - size * (step[free.indexOf(column)] ?? 0), 0));
      here = assess(examples, weights, prior);
      size /= 2;
    } while (here.loss > loss + SETTLED);
    if (size === 0.5 && loss - here.loss < SETTLED) break;
  }
  return weights;
}

/** The cross-entropy with its first derivatives, and the lower triangle of its second. */
function assess(
  examples: Example[],
  weights: number[],
  { weights: expectedWeights, strength }: Prior,
): { loss: number; gradient: Float64Array; curvature: Float64Array[] } {
  const offsets = weights.map((weight, column) => weight - expectedWeights[column]);
  let loss = (strength * dot(offsets, offsets)) / 2;
  const gradient = Float64Array.from(offsets, (offset) => strength * offset);
  const curvature = weights.map((_, row) => new Float64Array(row + 1).fill(strength, row));
  for (const { rows, targets } of examples) {
    const mass = targets.reduce((sum, target) => sum + target, 0);
    const chances = softmax(rows.map((row) => dot(row, weights)));
    const expected = new Float64Array(weights.length);
    for (const [place, row] of rows.entries()) {
      addScaled(expected, row, chances[place]);
      if (targets[place] === 0) continue;
      loss -= targets[place] * Math.log(chances[place]);
      addScaled(gradient, row, -targets[place]);
    }
    addScaled(gradient, expected, mass);
    for (const [place, row] of rows.entries()) {
      if (chances[place] < NEGLIGIBLE) continue;
      const centred = expected.map((mean, column) => row[column] - mean);
      for (const [column, line] of curvature.entries())
        addScaled(line, centred, mass * chances[place] * centred[column]);
    }
  }
  return { loss, gradient, curvature };
}

/** Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting. */
function solve(matrix: number[][], values: number[]): number[] {
  const rows = matrix.map((row, place) => Float64Array.from([...row, values[place]]));
  for (const [place, pivot] of rows.entries()) {
    for (const row of rows) if (row !== pivot) addScaled(row, pivot, -row[place] / pivot[place]);
  }
  return rows.map((row, place) => row[values.length] / row[place]);
}

function dot(a: ArrayLike<number>, b: number[]): number {
  let sum = 0;
  for (let i = 0; i < b.length; i++) sum += a[i] * b[i];
  return sum;
}

function addScaled(target: Float64Array, source: Float32Array | Float64Array, scale: number): void {
  for (let i = 0; i < target.length; i++) target[i] += scale * source[i];
}
