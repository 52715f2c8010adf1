/** A least-recently-used cache with a size budget. The newest value is kept even if it exceeds the budget. */
export class Recent<Key, Value> {
  readonly #budget: number;
  /** Least recently used first. */
  readonly #entries = new Map<Key, { value: Value; size: number }>();
  readonly #updating = new Map<Key, Promise<unknown>>();
  #size = 0;

  constructor(budget: number) {
    this.#budget = budget;
  }

  /**
   * Updates or creates a value. Updates of one key run one at a time, so a costly value is made only once. If
   * an update fails, the key is left with no value.
   */
  async update(key: Key, refresh: (old?: Value) => Promise<{ value: Value; size: number }>): Promise<Value> {
    while (this.#updating.has(key)) await Promise.allSettled([this.#updating.get(key)]);
    const updated = refresh(this.#take(key))
      .then(({ value, size }) => {
        this.#keep(key, value, size);
        return value;
      })
      .finally(() => this.#updating.delete(key));
    this.#updating.set(key, updated);
    return updated;
  }

  #take(key: Key): Value | undefined {
    const entry = this.#entries.get(key);
    this.#entries.delete(key);
    this.#size -= entry?.size ?? 0;
    return entry?.value;
  }

  #keep(key: Key, value: Value, size: number): void {
    for (const oldest of this.#entries.keys()) {
      if (this.#size + size <= this.#budget) break;
      this.#take(oldest);
    }
    this.#entries.set(key, { value, size });
    this.#size += size;
  }
}
