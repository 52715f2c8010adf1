export interface Receiver {
  atOnce: number;
  /** Must not reject. Another process may receive the same id at the same time. */
  receive(id: string): Promise<void>;
  onError(error: unknown): void;
}

/** Distributes ids among the processes that work on a store. */
export interface Delivery {
  /** An id that is waiting already is not added again. */
  offer(ids: string[]): Promise<void>;
  close(): Promise<void>;
}
