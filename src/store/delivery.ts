import pLimit from "p-limit";
import type { Delivery, Receiver } from "./delivery-types.ts";
import { isPostgres } from "./open.ts";

export async function openDelivery(store: string, receiver: Receiver): Promise<Delivery> {
  if (isPostgres(store)) return (await import("./postgres/queue.ts")).openQueue(store, receiver);
  const limit = pLimit(receiver.atOnce);
  const offered = new Set<string>();
  return {
    async offer(ids) {
      for (const id of ids.filter((id) => !offered.has(id))) {
        offered.add(id);
        void limit(receiver.receive, id).then(() => offered.delete(id));
      }
    },
    close: async () => limit.clearQueue(),
  };
}
