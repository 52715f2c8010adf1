import type { ModelConfig } from "./layout.ts";
import { ELEMENT, OnnxGraph, type Value } from "./onnx-graph.ts";
import { Safetensors, type Tensor } from "./safetensors.ts";

/** Seven bits: with eight, the products overflow on x86 processors that lack VNNI. */
const LARGEST_WEIGHT = 63;
const LARGEST_INT8 = 127;
export const NO_INPUT = "";

/** The parts of an int8 graph that BERT and its descendants share. */
export class Encoder {
  protected readonly graph = new OnnxGraph();
  protected readonly config: ModelConfig;
  protected readonly weights: Safetensors;

  constructor(config: ModelConfig, safetensors: Buffer) {
    this.config = config;
    this.weights = new Safetensors(safetensors);
  }

  /** Looks up word embeddings. Their table is half of a small model's weights, so it is kept as int8 too. */
  protected words(ids: Value): Value {
    const graph = this.graph;
    const table = this.tensor("embeddings.word_embeddings.weight");
    const { codes, scales } = quantizeRows(table, LARGEST_INT8);
    const rows = graph.standard("Gather", [graph.constant(codes, table.shape), ids]);
    const rowScales = graph.standard("Gather", [graph.constant(scales, [scales.length, 1]), ids]);
    return graph.standard("Mul", [graph.standard("Cast", [rows], { to: ELEMENT.float }), rowScales]);
  }

  protected feedForward(input: Value, layer: string): Value {
    const widened = this.graph.fused("Gelu", [this.linear(input, `${layer}.intermediate.dense`)]);
    return this.residual(widened, input, `${layer}.output`);
  }

  /** A linear layer that is not quantised, for layers that are small or computed once. */
  protected exactLinear(input: Value, name: string): Value {
    return this.graph.standard("Gemm", [input, this.float(`${name}.weight`), this.float(`${name}.bias`)], {
      transB: 1,
    });
  }

  protected residual(input: Value, skipped: Value, name: string): Value {
    return this.addAndNormalize(this.linear(input, `${name}.dense`), skipped, name);
  }

  protected addAndNormalize(first: Value, second: Value, name: string): Value {
    const inputs = [
      first,
      second,
      this.float(`${name}.LayerNorm.weight`),
      this.float(`${name}.LayerNorm.bias`),
    ];
    return this.graph.fused("SkipLayerNormalization", inputs, {
      epsilon: { float: this.config.layer_norm_eps },
    });
  }

  protected linear(input: Value, name: string): Value {
    return this.product(input, name, this.float(`${name}.bias`));
  }

  protected product(input: Value, name: string, bias?: Value): Value {
    const graph = this.graph;
    const weight = this.tensor(`${name}.weight`);
    const [outputs, inputs] = weight.shape;
    const { codes, scales } = quantizeRows(weight, LARGEST_WEIGHT);
    const matrix = graph.constant(transpose(codes, outputs, inputs), [inputs, outputs]);
    return graph.fused("DynamicQuantizeMatMul", [
      input,
      matrix,
      graph.constant(scales),
      ...(bias ? [NO_INPUT, bias] : []),
    ]);
  }

  protected float(name: string): Value {
    const { values, shape } = this.tensor(name);
    return this.graph.constant(values, shape);
  }

  /** A model with a head prefixes its encoder's weights with the name of its family. */
  protected tensor(name: string): Tensor {
    return this.weights.get(
      [`bert.${name}`, `deberta.${name}`].find((each) => this.weights.has(each)) ?? name,
    );
  }
}

/** Each row is close to its codes times its scale. */
function quantizeRows(
  { values, shape: [rows, columns] }: Tensor,
  largest: number,
): { codes: Int8Array; scales: Float32Array } {
  const codes = new Int8Array(values.length);
  const scales = new Float32Array(rows);
  for (let row = 0; row < rows; row++) {
    const start = row * columns;
    let peak = 0;
    for (let index = start; index < start + columns; index++) peak = Math.max(peak, Math.abs(values[index]));
    scales[row] = peak / largest || 1;
    for (let index = start; index < start + columns; index++)
      codes[index] = Math.round(values[index] / scales[row]);
  }
  return { codes, scales };
}

function transpose(matrix: Int8Array, rows: number, columns: number): Int8Array {
  const transposed = new Int8Array(matrix.length);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++)
      transposed[column * rows + row] = matrix[row * columns + column];
  }
  return transposed;
}
