/**
 * PDF.js unpacks streams with no limit, and a few kilobytes can hold gigabytes, or forms that draw each other
 * for hours. So it runs on a thread, which is stopped when it takes too much.
 */
import { on } from "node:events";
import { Worker } from "node:worker_threads";
import { LIMITS } from "../../../core/limits.ts";
import { type Origin, refusal } from "../document.ts";
import type { TextRun } from "./extract.ts";
import type { Report } from "./worker.ts";

const WATCH_EVERY_MS = 25;

interface Extracted {
  title: string;
  /** The runs of each page, in the order in which they are drawn. */
  pages: TextRun[][];
}

/**
 * A worker that is kept for the next file, because starting a thread takes longer than reading most files.
 */
let idle: Worker | undefined;

export async function extractContained(bytes: Uint8Array, from: Origin): Promise<Extracted> {
  const worker = idle ?? startWorker();
  idle = undefined;
  const watch = watchLimits(from);
  try {
    // A small Buffer is a view of a pool, and PDF.js takes only an array that has its buffer to itself.
    worker.postMessage(new Uint8Array(bytes));
    const pages: TextRun[][] = [];
    for await (const [report] of on(worker, "message", { signal: watch.signal }) as AsyncIterable<[Report]>) {
      if ("refused" in report) throw refusal(from, report.refused);
      if ("title" in report) {
        idle ??= worker;
        return { title: report.title, pages };
      }
      pages.push(report.runs);
      watch.pageRead();
    }
    throw new Error("its reader stopped");
  } catch (error) {
    throw watch.signal.reason ?? error;
  } finally {
    watch.end();
    if (idle === worker) worker.unref();
    else await worker.terminate();
  }
}

/** Watches time and memory. A thread's own limits exclude its buffers, so the whole process is measured. */
function watchLimits(from: Origin): { signal: AbortSignal; pageRead(): void; end(): void } {
  const controller = new AbortController();
  const stop = (cost: string): void =>
    controller.abort(refusal(from, `takes more than ${cost}. Split it, or print it to a new PDF.`));
  const ceiling = process.memoryUsage.rss() + LIMITS.pdfMegabytes * 2 ** 20;
  const memory = setInterval(() => {
    if (process.memoryUsage.rss() > ceiling) stop(`${LIMITS.pdfMegabytes} MB of memory to read`);
  }, WATCH_EVERY_MS);
  const time = setTimeout(
    stop,
    LIMITS.pdfPageSeconds * 1000,
    `${LIMITS.pdfPageSeconds} seconds for one page`,
  );
  return {
    signal: controller.signal,
    pageRead: () => void time.refresh(),
    end() {
      clearInterval(memory);
      clearTimeout(time);
    },
  };
}

function startWorker(): Worker {
  const entry = import.meta.url.endsWith(".ts") ? "./worker-from-source.mjs" : "./pdf-worker.mjs";
  return new Worker(new URL(entry, import.meta.url), { execArgv: [] });
}
