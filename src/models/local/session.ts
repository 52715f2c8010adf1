import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import type * as Onnx from "onnxruntime-web";
import { messageOf } from "../../core/errors.ts";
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

export interface ModelRunner {
  runtime: Runtime;
  /** The graph's first output for one text. */
  run(tokens: Tokens): Promise<Output>;
}

/**
 * Prefers the native runtime. Falls back to WebAssembly, a newer release, if the native runtime is missing or
 * refuses the graph.
 */
export async function openSession(
  graph: Uint8Array,
  { forceWasm, shortLived }: ModelSource,
): Promise<ModelRunner> {
  const onWasm = async (): Promise<ModelRunner> =>
    createSession(await importWasm(), "wasm", graph, shortLived);
  const native = forceWasm ? undefined : loadNative().onnx;
  return native ? createSession(native, "native", graph, shortLived).catch(onWasm) : onWasm();
}

async function createSession(
  onnx: typeof Onnx,
  runtime: Runtime,
  graph: Uint8Array,
  shortLived?: boolean,
): Promise<ModelRunner> {
  const session = await onnx.InferenceSession.create(graph, {
    intraOpNumThreads: THREADS,
    // Optimising the graph is half of the time that loading takes.
    graphOptimizationLevel: shortLived ? "disabled" : "all",
    logSeverityLevel: LOG_FATAL_ONLY,
  });
  const row = (values: number[]): Onnx.Tensor =>
    new onnx.Tensor("int64", BigInt64Array.from(values, BigInt), [1, values.length]);

  return {
    runtime,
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

/** Loads the native runtime, or returns why not: the optional package is missing or its binary fails. */
export function loadNative(): { onnx?: typeof Onnx; failure?: string } {
  try {
    return { onnx: createRequire(import.meta.url)("onnxruntime-node") };
  } catch (error) {
    return { failure: messageOf(error) };
  }
}

async function importWasm(): Promise<typeof Onnx> {
  const onnx = await import("onnxruntime-web");
  onnx.env.wasm.numThreads = 1;
  return onnx;
}
