import PgBoss from "pg-boss";
import type { Delivery, Receiver } from "../delivery-types.ts";
import { Pool } from "./pool.ts";
import { Writers } from "./writers.ts";

const QUEUE = "runs";
/** No scope has an empty name, so this lock holds up no writer. */
const SETUP_LOCK = "";
/** pg-boss needs an expiry of under a day. It has no heartbeat, so run leases detect dead workers instead. */
const JOB_SECONDS = 23 * 3600;

/** Delivers ids through pg-boss. A job holds the id and nothing else. */
export async function openQueue(url: string, { atOnce, receive, onError }: Receiver): Promise<Delivery> {
  const boss = new PgBoss({
    connectionString: url,
    application_name: "bethink-queue",
    schema: "bethink_queue",
    max: 2,
    schedule: false,
  }).on("error", onError);
  const close = (): Promise<void> => boss.stop({ timeout: 1_000 });
  // Workers that start together would deadlock over the queue's tables, so they take turns.
  const pool = new Pool(url);
  try {
    await new Writers(pool).write([SETUP_LOCK], async () => {
      await boss.start();
      await boss.createQueue(QUEUE, { name: QUEUE, policy: "short" });
    });
  } finally {
    await pool.close();
  }
  for (let slot = 0; slot < atOnce; slot++) {
    await boss.work<{ id: string }>(QUEUE, { pollingIntervalSeconds: 0.5 }, ([job]) => receive(job.data.id));
  }
  const toJob = (id: string): PgBoss.JobInsert => ({
    name: QUEUE,
    data: { id },
    singletonKey: id,
    retryLimit: 0,
    expireInSeconds: JOB_SECONDS,
  });
  return {
    async offer(ids) {
      if (ids.length > 0) await boss.insert(ids.map(toJob));
    },
    close,
  };
}
