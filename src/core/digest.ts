import type { Json } from "./memory.ts";

/** Loaded on first use, because loading it takes a tenth of a cold start. */
const crypto = (): typeof import("node:crypto") => process.getBuiltinModule("node:crypto");

/** A fresh 64-bit id, short enough for a person to type and a model to quote. */
export function newId(): string {
  return hexDigest(crypto().randomUUID(), 16);
}

export function hexDigest(text: string, length: number): string {
  return crypto().hash("sha256", text).slice(0, length);
}

/** JSON in which equal values are equal strings, whatever the order of their keys. */
export function canonical(value: unknown): string {
  return JSON.stringify(value, (_key, part: Json) =>
    part !== null && typeof part === "object" && !Array.isArray(part)
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
      : part,
  );
}

/** A 128-bit digest of a value, whatever the order of its keys. */
export function fingerprint(value: unknown): string {
  return hexDigest(canonical(value), 32);
}
