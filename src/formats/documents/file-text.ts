import sniffEncoding from "html-encoding-sniffer";
import { charsetOf, decode } from "./characters.ts";
import type { DocumentFormat, Origin } from "./document.ts";

/**
 * The text of a readable file, with what its reader passes over: front matter, markup, comments and metadata.
 * Of a PDF it gives only what lies outside the streams.
 */
export async function readFileText(bytes: Uint8Array, from: Origin, format: DocumentFormat): Promise<string> {
  if (format === "pdf") {
    const pieces = Buffer.from(bytes).toString("latin1").split("endstream");
    return pieces.map((piece) => piece.split(/\bstream\r?\n/, 1)[0]).join("\n");
  }
  if (format === "docx") {
    const { default: JSZip } = await import("jszip");
    const parts = (await JSZip.loadAsync(bytes)).file(/\.(xml|rels)$/);
    const xml = (await Promise.all(parts.map((part) => part.async("string")))).join("\n");
    // A word may be split over several runs, so only the tags of runs join what is around them.
    return xml.replace(/<[^<>]*>/g, (tag) =>
      /^<\/?w:(?!p>)/.test(tag) ? "" : `${/ Target="([^"]*)"/.exec(tag)?.[1] ?? ""}\n`,
    );
  }
  const sniffed =
    format === "html"
      ? sniffEncoding(bytes, { transportLayerEncodingLabel: charsetOf(from), defaultEncoding: "UTF-8" })
      : undefined;
  return decode(bytes, from, sniffed);
}
