import { watch } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { BethinkError } from "../../../core/errors.ts";
import type { Terminal } from "../../../operations/command.ts";
import { RAW } from "../vault/layout.ts";

/** A file is assumed to be fully written once nothing has changed for this long. */
const QUIET_MS = 1_000;
const RETRY_MS = 60_000;

/**
 * Runs `work` now and after each change in raw/, until the signal aborts. If `work` is paused or a service is
 * unavailable, it is retried later.
 */
export async function onEachChange(
  vault: string,
  { watch: { signal }, notify }: Pick<Terminal, "watch" | "notify">,
  work: () => Promise<unknown>,
): Promise<never> {
  const raw = join(vault, RAW);
  let dueAt = 0;
  const watcher = watch(raw, { recursive: true }, () => {
    dueAt = Date.now() + QUIET_MS;
  });
  watcher.on("error", (error) => notify(error.message));
  notify(`Watching ${raw}. Ctrl-C stops.`);
  try {
    for (; ; await sleep(QUIET_MS / 4, undefined, { signal })) {
      if (Date.now() < dueAt) continue;
      dueAt = Infinity;
      await work().catch((error) => {
        if (!(error instanceof BethinkError && ["paused", "unavailable"].includes(error.code))) throw error;
        notify(error.message);
        dueAt = Date.now() + RETRY_MS;
      });
    }
  } finally {
    watcher.close();
  }
}
