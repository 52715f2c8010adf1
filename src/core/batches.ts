export type Stream<T> = Iterable<T> | AsyncIterable<T>;

/**
 * Groups a stream into batches whose weights add up to about `capacity`. If the stream fails, what came
 * before the failure is still handed over first.
 */
export async function* batches<T>(
  items: Stream<T>,
  capacity: number,
  weigh: (item: T) => number = () => 1,
): AsyncGenerator<T[]> {
  let batch: T[] = [];
  let weight = 0;
  try {
    for await (const item of items) {
      batch.push(item);
      weight += weigh(item);
      if (weight < capacity) continue;
      yield batch;
      [batch, weight] = [[], 0];
    }
  } catch (error) {
    if (batch.length > 0) yield batch;
    throw error;
  }
  if (batch.length > 0) yield batch;
}

/** A list cut into lists of `size`, the last of which may be shorter. */
export function chunksOf<T>(items: T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, place) =>
    items.slice(place * size, (place + 1) * size),
  );
}

/** As `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, Key = string>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** The first item of a stream, and the stream again with that item still in it. */
export async function peek<T>(items: Stream<T>): Promise<[T | undefined, AsyncIterable<T>]> {
  const rest = (async function* () {
    yield* items;
  })();
  const first = await rest.next();
  async function* whole(): AsyncGenerator<T> {
    if (first.done) return;
    yield first.value;
    yield* rest;
  }
  return [first.done ? undefined : first.value, whole()];
}

/** Cuts a list into runs. An item joins the run before it if `belongs` says so, and otherwise starts one. */
export function groupWhile<Item>(items: Item[], belongs: (run: Item[], next: Item) => boolean): Item[][] {
  const runs: Item[][] = [];
  for (const item of items) {
    const last = runs.at(-1);
    if (last && belongs(last, item)) last.push(item);
    else runs.push([item]);
  }
  return runs;
}
