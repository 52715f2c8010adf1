import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Opens a link through a private redirect file, since other users could read its key from the arguments. */
export async function openInBrowser(link: string, until: AbortSignal): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "bethink-"));
  until.addEventListener("abort", () => rmSync(folder, { recursive: true, force: true }));
  const page = join(folder, "console.html");
  writeFileSync(page, `<meta http-equiv="refresh" content="0; url=${link.replaceAll("&", "&amp;")}">`);
  await (await import("open")).default(page);
}
