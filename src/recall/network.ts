/** The small fitted networks behind notes, links and relevance. `npm run bench:fit` makes their coefficients. */

/** One dense layer. Row `i` of its weights belongs to output `i`. */
export interface PackedLayer {
  bias: number[];
  /** Each weight is a signed byte, in base64, times the scale of its row. */
  weights: string;
  scales: number[];
}

/** A layer of rectified linear units, and a layer of logits. */
export interface PackedNetwork {
  hidden: PackedLayer;
  output: PackedLayer;
}

const unpacked = new WeakMap<PackedLayer, Int8Array>();

export function runNetwork({ hidden, output }: PackedNetwork, inputs: ArrayLike<number>): Float32Array {
  const activations = runLayer(hidden, inputs);
  for (let unit = 0; unit < activations.length; unit++) activations[unit] = Math.max(activations[unit], 0);
  return runLayer(output, activations);
}

export function runLayer(layer: PackedLayer, inputs: ArrayLike<number>): Float32Array {
  let weights = unpacked.get(layer);
  if (!weights) {
    weights = new Int8Array(Buffer.from(layer.weights, "base64"));
    unpacked.set(layer, weights);
  }
  const outputs = new Float32Array(layer.bias.length);
  for (let row = 0, at = 0; row < outputs.length; row++) {
    let sum = 0;
    for (let column = 0; column < inputs.length; column++) sum += weights[at++] * inputs[column];
    outputs[row] = layer.bias[row] + layer.scales[row] * sum;
  }
  return outputs;
}

export function sigmoid(logit: number): number {
  return 1 / (1 + Math.exp(-logit));
}

export function softmax(logits: number[]): number[] {
  const top = logits.reduce((most, logit) => Math.max(most, logit), -Infinity);
  const powers = logits.map((logit) => Math.exp(logit - top));
  const sum = powers.reduce((a, b) => a + b, 0);
  return powers.map((power) => power / sum);
}
