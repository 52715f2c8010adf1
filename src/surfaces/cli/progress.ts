import type { OnProgress, Progress } from "../../core/progress.ts";
import { describeProgress } from "../../display/wording.ts";
import { notify, showStatus } from "./terminal.ts";

const BAR_CELLS = 20;
const REDRAW_MS = 80;
const LOG_EVERY_MS = 5_000;

/** Reports progress as a bar on a terminal, and otherwise as occasional lines and one per download. */
export function progressOnStderr(): OnProgress {
  let shownAt = Date.now();
  const downloads = new Set<string>();
  return (progress) => {
    const live = process.stderr.isTTY && process.env.TERM !== "dumb";
    const downloadStarts = progress.unit === "bytes" && !downloads.has(progress.task);
    if (downloadStarts) downloads.add(progress.task);
    else if (Date.now() - shownAt < (live ? REDRAW_MS : LOG_EVERY_MS)) return;
    shownAt = Date.now();
    if (live) showStatus(`${renderBar(progress)}${describeProgress(progress)}`);
    else notify(describeProgress(progress));
  };
}

function renderBar({ done, total }: Progress): string {
  if (!total) return "";
  return `${"█".repeat(Math.round(Math.min(done / total, 1) * BAR_CELLS)).padEnd(BAR_CELLS, "░")} `;
}
