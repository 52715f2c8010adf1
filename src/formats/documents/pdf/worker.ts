import { parentPort } from "node:worker_threads";
import { getDocumentProxy } from "unpdf";
import { LIMITS } from "../../../core/limits.ts";
import { runsOf, type TextRun } from "./extract.ts";

/** For each file, its pages and then its title, or else what is wrong with it. */
export type Report = { runs: TextRun[] } | { title: string } | { refused: string };

const sendReport = (report: Report): void => parentPort?.postMessage(report);

// Any failure other than a password ends the thread, and the main thread gets an `error` event.
parentPort?.on("message", (bytes: Uint8Array) =>
  read(bytes).then(sendReport, (error: Error) => {
    if (error.name !== "PasswordException") throw new Error(error.message);
    sendReport({ refused: "is encrypted. Save a copy with no password." });
  }),
);

async function read(bytes: Uint8Array): Promise<Report> {
  // PDF.js prints its warnings to stdout.
  const pdf = await getDocumentProxy(bytes, { verbosity: 0 });
  try {
    if (pdf.numPages > LIMITS.pdfPages)
      return { refused: `has more than ${LIMITS.pdfPages} pages. Split it.` };
    for (let number = 1; number <= pdf.numPages; number++)
      sendReport({ runs: await runsOf(await pdf.getPage(number)) });
    const { Title } = (await pdf.getMetadata()).info as { Title?: string };
    return { title: Title?.trim() ?? "" };
  } finally {
    await pdf.loadingTask.destroy();
  }
}
