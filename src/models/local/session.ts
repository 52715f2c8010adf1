import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import type * as Onnx from "onnxruntime-web";
import type { Runtime } from "./protocol.ts";
import type { ModelSource } from "./source.ts";
import type { Tokens } from "./tokens.ts";

/** The runtime's threads spin while they wait, so they are given only cores that the main thread can spare. */
export const THREADS = Math.min(4, Math.ceil(availableParallelism() / 2));
const LOG_FATAL_ONLY = 4;

export interface Output {
  values: Float32Array;
  shape: readonly number[];
}

export interface Session {
  runtime: Runtime;
  /** The graph's first output for one text. */
  run(tokens: Tokens): Promise<Output>;
}

export async function openSession(
  graph: Uint8Array,
  { forceWasm, shortLived }: ModelSource,
): Promise<Session> {
  const native = forceWasm ? undefined : requireNative();
  const onnx = native ?? (await importWasm());
  const session = await onnx.InferenceSession.create(graph, {
    intraOpNumThreads: THREADS,
    // Optimising the graph is half of the time that loading takes.
    graphOptimizationLevel: shortLived ? "disabled" : "all",
    logSeverityLevel: LOG_FATAL_ONLY,
  });
  const row = (values: number[]): Onnx.Tensor =>
    new onnx.Tensor("int64", BigInt64Array.from(values, BigInt), [1, values.length]);

  return {
    runtime: native ? "native" : "wasm",
    async run({ ids, types }: Tokens): Promise<Output> {
      const inputs: Record<string, number[]> = {
        input_ids: ids,
        token_type_ids: types,
        attention_mask: ids.map(() => 1),
      };
      const outputs = await session.run(
        Object.fromEntries(session.inputNames.map((name) => [name, row(inputs[name])])),
      );
      const { data, dims } = outputs[session.outputNames[0]];
      return { values: data as Float32Array, shape: dims };
    },
  };
}

/** Undefined where the optional package is not installed, or has no binary for the platform. */
function requireNative(): typeof Onnx | undefined {
  try {
    return createRequire(import.meta.url)("onnxruntime-node");
  } catch {
    return undefined;
  }
}

async function importWasm(): Promise<typeof Onnx> {
  const onnx = await import("onnxruntime-web");
  onnx.env.wasm.numThreads = 1;
  return onnx;
}
