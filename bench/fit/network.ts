/** Fits a network with one hidden layer by Adam. The same examples always give the same network. */
import { chunksOf } from "../../src/core/batches.ts";
import { sample, seededRandom } from "../../src/core/statistics.ts";
import { type PackedLayer, type PackedNetwork, sigmoid } from "../../src/recall/network.ts";

export interface Targets {
  /** For each output, its probability, or undefined where that is unknown. */
  labels: (number | undefined)[];
  weight: number;
}

export interface NetworkExample extends Targets {
  inputs: ArrayLike<number>;
}

export interface NetworkShape {
  hidden: number;
  epochs: number;
  /** How much of each weight is lost over one epoch. */
  decay: number;
  /** The inputs are multiplied by this while fitting, so that they are about 1 in size. */
  inputScale?: number;
}

const BATCH = 64;
const RATE = 0.004;
const [MOMENTUM, SMOOTHING] = [0.9, 0.999];

export function fitNetwork(examples: NetworkExample[], shape: NetworkShape): PackedNetwork {
  const random = seededRandom();
  const { epochs, decay, inputScale = 1 } = shape;
  const hidden = new Layer(examples[0].inputs.length, shape.hidden, random);
  const output = new Layer(shape.hidden, examples[0].labels.length, random);
  const stepsAnEpoch = Math.ceil(examples.length / BATCH);
  const inputs = new Float32Array(examples[0].inputs.length);
  for (let epoch = 0, step = 1; epoch < epochs; epoch++) {
    for (const batch of chunksOf(sample(examples, examples.length, random), BATCH)) {
      for (const example of batch) {
        for (let at = 0; at < inputs.length; at++) inputs[at] = example.inputs[at] * inputScale;
        const activations = hidden.forward(inputs).map((value) => Math.max(value, 0));
        const blame = new Float32Array(shape.hidden);
        output.backward(activations, errorsOf(output.forward(activations), example), blame);
        hidden.backward(
          inputs,
          blame.map((value, unit) => (activations[unit] > 0 ? value : 0)),
        );
      }
      const progress = step / (epochs * stepsAnEpoch + 1);
      for (const layer of [hidden, output])
        layer.update(step, RATE * (1 - progress), (2 * (1 - progress) * decay) / stepsAnEpoch);
      step++;
    }
  }
  return { hidden: hidden.pack(inputScale), output: output.pack(1) };
}

/** The derivative of the weighted cross-entropy by each logit. */
export function errorsOf(logits: Float32Array, { labels, weight }: Targets): Float32Array {
  return logits.map((logit, output) => {
    const label = labels[output];
    return label === undefined ? 0 : weight * (sigmoid(logit) - label);
  });
}

/** Rounds each row's weights to bytes. */
export function packLayer(rows: Float32Array[], bias: number[]): PackedLayer {
  const scales = rows.map((row) => Math.max(...row.map(Math.abs)) / 127 || 1);
  const codes = rows.flatMap((row, place) => [...row].map((weight) => Math.round(weight / scales[place])));
  return {
    bias: bias.map((value) => Number(value.toFixed(3))),
    weights: Buffer.from(Int8Array.from(codes).buffer).toString("base64"),
    scales: scales.map((scale) => Number(scale.toPrecision(4))),
  };
}

class Layer {
  readonly #inputs: number;
  readonly #outputs: number;
  /** A row for each output, which ends in its bias. */
  readonly #weights: Float32Array;
  readonly #gradient: Float32Array;
  readonly #mean: Float32Array;
  readonly #squares: Float32Array;

  constructor(inputs: number, outputs: number, random: () => number) {
    this.#inputs = inputs;
    this.#outputs = outputs;
    const size = (inputs + 1) * outputs;
    this.#weights = Float32Array.from({ length: size }, () => (2 * random() - 1) / Math.sqrt(inputs));
    [this.#gradient, this.#mean, this.#squares] = [0, 1, 2].map(() => new Float32Array(size));
  }

  forward(inputs: Float32Array): Float32Array {
    const [weights, width, outputs] = [this.#weights, this.#inputs, this.#outputs];
    const values = new Float32Array(outputs);
    for (let row = 0, at = 0; row < outputs; row++) {
      let sum = 0;
      for (let column = 0; column < width; column++) sum += weights[at++] * inputs[column];
      values[row] = sum + weights[at++];
    }
    return values;
  }

  /** Adds to the gradient, and to `blame` the derivative by each input. */
  backward(inputs: Float32Array, errors: Float32Array, blame?: Float32Array): void {
    const [weights, gradient, width] = [this.#weights, this.#gradient, this.#inputs];
    for (let row = 0; row < errors.length; row++) {
      const [error, first] = [errors[row], row * (width + 1)];
      if (error === 0) continue;
      for (let column = 0; column < width; column++) gradient[first + column] += error * inputs[column];
      gradient[first + width] += error;
      if (blame)
        for (let column = 0; column < width; column++) blame[column] += error * weights[first + column];
    }
  }

  update(step: number, rate: number, decay: number): void {
    const [weights, gradient, mean, squares] = [this.#weights, this.#gradient, this.#mean, this.#squares];
    const size = (rate * Math.sqrt(1 - SMOOTHING ** step)) / (1 - MOMENTUM ** step);
    for (let at = 0; at < weights.length; at++) {
      mean[at] = MOMENTUM * mean[at] + (1 - MOMENTUM) * gradient[at];
      squares[at] = SMOOTHING * squares[at] + (1 - SMOOTHING) * gradient[at] * gradient[at];
      const isBias = at % (this.#inputs + 1) === this.#inputs;
      weights[at] -= (size * mean[at]) / (Math.sqrt(squares[at]) + 1e-6) + (isBias ? 0 : decay * weights[at]);
      gradient[at] = 0;
    }
  }

  pack(inputScale: number): PackedLayer {
    const width = this.#inputs;
    const rows = Array.from({ length: this.#outputs }, (_, row) =>
      this.#weights.subarray(row * (width + 1), (row + 1) * (width + 1)),
    );
    return packLayer(
      rows.map((row) => row.subarray(0, width).map((weight) => weight * inputScale)),
      rows.map((row) => row[width]),
    );
  }
}
