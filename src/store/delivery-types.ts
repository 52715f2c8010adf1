export interface Receiver {
  atOnce: number;
  /** Must not reject. It may be given an id that another process is being given too. */
  receive(id: string): Promise<void>;
  onError(error: unknown): void;
}

/** Shares out ids among the processes that work on a store. */
export interface Delivery {
  /** An id that is waiting already is not added again. */
  offer(ids: string[]): Promise<void>;
  close(): Promise<void>;
}
