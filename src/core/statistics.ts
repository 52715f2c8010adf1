const RESAMPLES = 1000;
/** 95% of a normal distribution lies within this many standard deviations of its mean. */
const Z = 1.959_964;

/** A mean, with its 95% confidence interval and the number of values behind it. */
export interface Estimate {
  mean: number;
  low: number;
  high: number;
  count: number;
}

export function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** The value below which a `share` of the values lie, interpolated between the nearest two. */
export function quantile(values: number[], share: number): number {
  const sorted = Float64Array.from(values).sort();
  const position = (sorted.length - 1) * share;
  const below = sorted[Math.floor(position)];
  return below + (sorted[Math.ceil(position)] - below) * (position % 1);
}

/** A percentile bootstrap of one or more values. The same values always give the same interval. */
export function estimate(values: number[]): Estimate {
  const random = seededRandom();
  const means = Array.from({ length: RESAMPLES }, () =>
    mean(values.map(() => values[Math.floor(random() * values.length)])),
  );
  return {
    mean: mean(values),
    low: quantile(means, 0.025),
    high: quantile(means, 0.975),
    count: values.length,
  };
}

/** For values that are each 0 or 1: Wilson's interval, which still has a width when they are all alike. */
export function estimateShare(values: number[]): Estimate {
  const share = mean(values);
  const correction = Z ** 2 / values.length;
  const halfWidth = Math.sqrt(correction * share * (1 - share) + correction ** 2 / 4);
  return {
    mean: share,
    low: Math.max(0, Math.min(share, (share + correction / 2 - halfWidth) / (1 + correction))),
    high: Math.min(1, Math.max(share, (share + correction / 2 + halfWidth) / (1 + correction))),
    count: values.length,
  };
}

/** At most `size` of the items, drawn evenly and the same each time. A larger sample holds every smaller one. */
export function sample<Item>(items: Item[], size: number, random = seededRandom()): Item[] {
  return items
    .map((item) => ({ item, lot: random() }))
    .sort((a, b) => a.lot - b.lot)
    .slice(0, size)
    .map(({ item }) => item);
}

/**
 * Numbers between 0 and 1 from Park and Miller's generator. A seed must be a positive integer. Close seeds
 * give similar first numbers.
 */
export function seededRandom(seed = 123_456_789): () => number {
  const modulus = 2 ** 31 - 1;
  let state = seed;
  return () => {
    state = (state * 48_271) % modulus;
    return state / modulus;
  };
}
