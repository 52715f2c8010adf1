import { Float16Array } from "@petamoriken/float16";

export interface Tensor {
  shape: number[];
  values: Float32Array;
}

interface Entry {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

const LENGTH_BYTES = 8;
const HALF_FLOATS = Float32Array.from(
  new Float16Array(new Uint16Array(2 ** 16).map((_, bits) => bits).buffer),
);

/** A safetensors file: the length of a JSON header, the header, and then the tensors that it indexes. */
export class Safetensors {
  readonly #entries: Record<string, Entry | undefined>;
  readonly #data: Buffer;

  constructor(file: Buffer) {
    const headerEnd = LENGTH_BYTES + Number(file.readBigUInt64LE());
    this.#entries = JSON.parse(file.toString("utf8", LENGTH_BYTES, headerEnd));
    this.#data = file.subarray(headerEnd);
  }

  has(name: string): boolean {
    return name in this.#entries;
  }

  get(name: string): Tensor {
    const entry = this.#entries[name];
    if (!entry) throw new Error(`its weights have no ${name}`);
    if (entry.dtype !== "F32" && entry.dtype !== "F16")
      throw new Error(`its weights are ${entry.dtype}, and only F32 and F16 are read. Export it to ONNX.`);
    const [start, end] = entry.data_offsets;
    if (end > this.#data.length) throw new Error("its weights file is cut short");
    // A copy, since the data need not be aligned.
    const { buffer } = new Uint8Array(this.#data.subarray(start, end));
    return { shape: entry.shape, values: entry.dtype === "F16" ? widen(buffer) : new Float32Array(buffer) };
  }
}

/** Converts half floats by a look-up table, because a model has hundreds of millions of them. */
function widen(buffer: ArrayBuffer): Float32Array {
  const halves = new Uint16Array(buffer);
  const values = new Float32Array(halves.length);
  for (let index = 0; index < halves.length; index++) values[index] = HALF_FLOATS[halves[index]];
  return values;
}
