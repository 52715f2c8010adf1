/** Quantises a vector to one byte per dimension. Cosine ignores length, so no scale is kept. */
export function quantise(vector: Float32Array): Int8Array {
  let peak = 0;
  for (const value of vector) peak = Math.max(peak, Math.abs(value));
  const code = new Int8Array(vector.length);
  for (let i = 0; i < vector.length; i++) code[i] = Math.round((vector[i] / peak) * 127);
  return code;
}

export function unit(vector: Float32Array | Int8Array): Float32Array {
  let squares = 0;
  for (let i = 0; i < vector.length; i++) squares += vector[i] * vector[i];
  const length = Math.sqrt(squares) || 1;
  const scaled = new Float32Array(vector.length);
  for (let i = 0; i < vector.length; i++) scaled[i] = vector[i] / length;
  return scaled;
}

/** The cosine of a unit vector with the code at `row` of `codes`. */
export function cosine(query: Float32Array, codes: Int8Array, row: number): number {
  const offset = row * query.length;
  let product = 0;
  let squares = 0;
  for (let i = 0; i < query.length; i++) {
    const value = codes[offset + i];
    product += query[i] * value;
    squares += value * value;
  }
  return squares === 0 ? 0 : product / Math.sqrt(squares);
}

/** Views the bytes from a database as signed 8-bit codes, without copying. */
export function signed(bytes: Uint8Array): Int8Array {
  return new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function dot(one: Float32Array, other: Float32Array): number {
  let product = 0;
  for (let i = 0; i < one.length; i++) product += one[i] * other[i];
  return product;
}
