import type { Filter, Memory } from "../core/memory.ts";

/** The filter's horizon: the earliest time that its `asOf` or `until` excludes. */
export function horizonOf({
  asOf = Number.POSITIVE_INFINITY,
  until = Number.POSITIVE_INFINITY,
}: Filter): number {
  return Math.min(asOf + 1, until);
}

/** A memory as it stood before `horizon`: dated by the last time that it had been said by then. */
export function seenBefore(memory: Memory, horizon: number): Memory {
  if (Date.parse(memory.at) < horizon) return memory;
  const said = memory.saidBefore.filter((at) => Date.parse(at) < horizon);
  return { ...memory, at: said.pop() ?? memory.at, saidBefore: said };
}
