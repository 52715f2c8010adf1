import { Encoder, NO_INPUT } from "./encoder.ts";
import type { ModelConfig } from "./layout.ts";
import type { Value } from "./onnx-graph.ts";

/** An int8 ONNX model from the weights of a DeBERTa-v3 classifier. It gives the logits of one unpadded text. */
export function debertaGraph(config: ModelConfig, safetensors: Buffer): Uint8Array {
  return new Deberta(config, safetensors).build();
}

/** DeBERTa has no positions in its embeddings. Attention reads how far apart two tokens are instead. */
interface Distances {
  /** A vector for each bucket of distance. */
  vectors: Value;
  /** For each head, the bucket of each query and key. */
  buckets: Value;
  transposedBuckets: Value;
}

class Deberta extends Encoder {
  build(): Uint8Array {
    const graph = this.graph;
    const ids = graph.input("input_ids");
    const distances = this.#distances(graph.standard("Shape", [ids], { start: 1 }));
    let hidden = this.#normalize(this.words(ids), "embeddings");
    for (let layer = 0; layer < this.config.num_hidden_layers; layer++) {
      hidden = this.#layer(
        hidden,
        `encoder.layer.${layer}`,
        distances,
        layer === this.config.num_hidden_layers - 1,
      );
    }
    const pooled = graph.fused("Gelu", [
      this.exactLinear(graph.standard("Flatten", [hidden]), "pooler.dense"),
    ]);
    return graph.encode(this.exactLinear(pooled, "classifier"));
  }

  #distances(length: Value): Distances {
    const graph = this.graph;
    const { values, shape } = this.tensor("encoder.rel_embeddings.weight");
    const longest = this.config.max_position_embeddings ?? shape[0];
    const table = graph.constant(bucketTable(longest, shape[0] / 2), [longest, longest]);
    const square = graph.standard("Concat", [length, length], { axis: 0 });
    const used = graph.standard("Slice", [table, graph.integers(0, 0), square]);
    const forEachHead = (matrix: Value): Value =>
      graph.standard("Expand", [matrix, graph.integers(1, this.config.num_attention_heads, 1, 1)]);
    return {
      vectors: this.#normalize(graph.constant(values, shape), "encoder"),
      buckets: forEachHead(used),
      transposedBuckets: forEachHead(graph.standard("Transpose", [used])),
    };
  }

  /** The classifier reads only the first token, so the last layer drops the others after attention. */
  #layer(input: Value, name: string, distances: Distances, isLast: boolean): Value {
    const graph = this.graph;
    const wanted = (tokens: Value): Value =>
      isLast ? graph.standard("Gather", [tokens, graph.integer(0)], { axis: 1 }) : tokens;
    const context = this.#attention(input, `${name}.attention.self`, distances);
    return this.feedForward(this.residual(wanted(context), wanted(input), `${name}.attention.output`), name);
  }

  /** Three scores are added: content to content, content to distance, and distance to content. */
  #attention(input: Value, name: string, { vectors, buckets, transposedBuckets }: Distances): Value {
    const graph = this.graph;
    const { hidden_size: width, num_attention_heads: heads } = this.config;
    const scale = 1 / Math.sqrt((3 * width) / heads);
    const [query, key, value] = ["query", "key", "value"].map((part) =>
      this.linear(input, `${name}.${part}_proj`),
    );
    const byHead = (rows: Value, perm: number[]): Value =>
      graph.standard(
        "Transpose",
        [graph.standard("Reshape", [rows, graph.integers(1, -1, heads, width / heads)])],
        { perm },
      );
    const scores = (tokens: Value, projection: string, bucketOfPair: Value): Value => {
      // This is the same for every text, so the runtime works it out once, as it loads.
      const scaled = graph.standard("Mul", [
        this.exactLinear(vectors, `${name}.${projection}`),
        graph.constant(Float32Array.of(scale)),
      ]);
      const byBucket = graph.standard("MatMul", [byHead(tokens, [0, 2, 1, 3]), byHead(scaled, [0, 2, 3, 1])]);
      return graph.standard("GatherElements", [byBucket, bucketOfPair], { axis: 3 });
    };
    const bias = graph.standard("Add", [
      scores(query, "key_proj", buckets),
      graph.standard("Transpose", [scores(key, "query_proj", transposedBuckets)], { perm: [0, 1, 3, 2] }),
    ]);
    return graph.fused("MultiHeadAttention", [query, key, value, NO_INPUT, NO_INPUT, bias], {
      num_heads: heads,
      scale: { float: scale },
    });
  }

  /**
   * A few of DeBERTa's tokens have huge activations, and one 8-bit scale for the whole text would flatten the
   * others: logits moved by up to 2. So each token is scaled by itself first.
   */
  protected override linear(input: Value, name: string): Value {
    const graph = this.graph;
    const peaks = graph.standard("ReduceMax", [graph.standard("Abs", [input])], { axes: [-1] });
    const product = this.product(graph.standard("Div", [input, peaks]), name);
    return graph.standard("Add", [graph.standard("Mul", [product, peaks]), this.float(`${name}.bias`)]);
  }

  #normalize(input: Value, name: string): Value {
    const parameters = [this.float(`${name}.LayerNorm.weight`), this.float(`${name}.LayerNorm.bias`)];
    return this.graph.standard("LayerNormalization", [input, ...parameters], {
      epsilon: { float: this.config.layer_norm_eps },
    });
  }
}

/**
 * The bucket for each pair of query and key positions. Near distances have a bucket each, and far ones share
 * buckets that grow logarithmically.
 */
function bucketTable(longest: number, span: number): BigInt64Array {
  const near = span / 2;
  return new BigInt64Array(longest * longest).map((_, cell) => {
    const distance = Math.floor(cell / longest) - (cell % longest);
    const size = Math.abs(distance);
    const far = near + Math.ceil((Math.log(size / near) / Math.log((longest - 1) / near)) * (near - 1));
    return BigInt(Math.min(span + Math.sign(distance) * (size <= near ? size : far), 2 * span - 1));
  });
}
