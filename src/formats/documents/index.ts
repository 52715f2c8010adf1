import { extname, parse } from "node:path";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { BethinkError, messageOf } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { type Document, type DocumentFormat, type DocumentReader, type Origin, refusal } from "./document.ts";

export type { Document, DocumentFormat, Mark } from "./document.ts";

interface Format {
  extensions: string[];
  mediaTypes: string[];
  load(): Promise<{ read: DocumentReader }>;
}

const FORMATS: Record<DocumentFormat, Format> = {
  markdown: {
    extensions: [".md", ".markdown"],
    mediaTypes: ["text/markdown", "text/x-markdown"],
    load: () => import("./markdown.ts"),
  },
  text: { extensions: [".txt", ".text"], mediaTypes: [], load: () => import("./text.ts") },
  html: {
    extensions: [".html", ".htm", ".xhtml"],
    mediaTypes: ["text/html", "application/xhtml+xml"],
    load: () => import("./html.ts"),
  },
  pdf: { extensions: [".pdf"], mediaTypes: ["application/pdf"], load: () => import("./pdf/index.ts") },
  docx: {
    extensions: [".docx"],
    mediaTypes: ["application/vnd.openxmlformats-officedocument.wordprocessingml.document"],
    load: () => import("./docx.ts"),
  },
  subtitles: {
    extensions: [".srt", ".vtt"],
    mediaTypes: ["text/vtt", "application/x-subrip"],
    load: () => import("./subtitles.ts"),
  },
};

const SNIFFED_BYTES = 8_192;
const HTML_START = /^(?:\xef\xbb\xbf)?\s*<(?:!doctype )?html[\s>]/i;
/** Pictures and layout languages can be written in ASCII, but are no text for a person. */
const NOT_TEXT = /\.(?:png|jpe?g|gif|svg|e?ps|rtf|doc)$/i;
const KEY = /\.(?:pem|key)$/i;

/** Whether a name says which format its file has. A text file may have any other name. */
export function isDocument(name: string): boolean {
  return formatByName(name) !== undefined;
}

/** Reads a file as clean prose. One with no text to give is refused, by name and with the cause. */
export async function readDocument(bytes: Uint8Array, from: Origin): Promise<Document> {
  if (bytes.length === 0) throw refusal(from, "is empty.");
  if (bytes.length > LIMITS.documentMegabytes * 2 ** 20)
    throw refusal(from, `is larger than ${LIMITS.documentMegabytes} MB. Split it.`);

  const format = detectFormat(bytes, from);
  const { read } = await FORMATS[format].load();
  const { title, text, marks = [], notice } = await readOrRefuse(read, bytes, from);

  if (!/[\p{L}\p{N}]/u.test(text)) throw refusal(from, "has no text.");
  if (text.length > LIMITS.text)
    throw refusal(from, `has more than ${LIMITS.text.toLocaleString("en")} characters. Split it.`);
  return { title: title?.replace(/\s+/g, " ").trim() || parse(from.name).name, format, text, marks, notice };
}

async function readOrRefuse(
  read: DocumentReader,
  bytes: Uint8Array,
  from: Origin,
): Promise<Awaited<ReturnType<DocumentReader>>> {
  try {
    return await read(bytes, from);
  } catch (cause) {
    if (cause instanceof BethinkError) throw cause;
    throw refusal(from, `is corrupt, or not what its name says: ${messageOf(cause)}`, cause);
  }
}

/** Servers label any text `text/plain`, so that type decides nothing. A file of no known type is told by its start. */
function detectFormat(bytes: Uint8Array, from: Origin): DocumentFormat {
  const start = Buffer.from(bytes.subarray(0, SNIFFED_BYTES)).toString("latin1");
  if (start.startsWith("%PDF-")) return "pdf";
  const type = from.mediaType?.split(";")[0].trim().toLowerCase() ?? "";
  const format = findFormat(({ mediaTypes }) => mediaTypes.includes(type)) ?? formatByName(from.name);
  if (format) return format;
  if (HTML_START.test(start)) return "html";
  const isBinary = start.includes("\0") && !getBOMEncoding(bytes);
  if (!isBinary && KEY.test(from.name))
    throw refusal(
      from,
      "is named like a file that holds a secret key. If it is prose, rename it to end in .txt.",
    );
  if (!isBinary && !NOT_TEXT.test(from.name)) return "text";
  throw refusal(from, "is not Markdown, text, HTML, PDF, DOCX or subtitles. Convert it to one of those.");
}

function formatByName(name: string): DocumentFormat | undefined {
  return findFormat(({ extensions }) => extensions.includes(extname(name).toLowerCase()));
}

function findFormat(matches: (format: Format) => boolean): DocumentFormat | undefined {
  return (Object.keys(FORMATS) as DocumentFormat[]).find((name) => matches(FORMATS[name]));
}
