/** Makes the redacted form of a file, which is all that the vault may hold of it. */
import { extname } from "node:path";
import { BethinkError } from "../../../core/errors.ts";
import type { Origin } from "../../../formats/documents/document.ts";
import { readFileText } from "../../../formats/documents/file-text.ts";
import { type Document, type DocumentFormat, readDocument } from "../../../formats/documents/index.ts";
import { type Redaction, redact } from "../../../memory/redact.ts";
import { withFields } from "../pages/front-matter.ts";
import { RAW } from "../vault/layout.ts";
import { mergeRedactions, redactMarkdown } from "./markdown.ts";

/** A credential can be replaced in these formats without breaking the file. */
const PLAIN_FORMATS: DocumentFormat[] = ["markdown", "text", "subtitles"];
/** Matches a value that no ordinary word could be, so that it is safe to replace wherever it occurs. */
const DISTINCTIVE = /^(?=.*[^\p{L}\s]).{6,}$/u;

export interface RedactedFile {
  /** The path that was given, redacted. It gains `.md` if the file had to be replaced by its text. */
  name: string;
  bytes: Buffer;
  redacted: Redaction[];
}

export interface RedactedDocument extends RedactedFile {
  document: Document;
}

/** Reads a document without its credentials. A file that holds none is kept byte for byte. */
export async function readRedacted(bytes: Buffer, given: Origin): Promise<RedactedDocument> {
  const path = await redactPath(given.name);
  const from = { ...given, name: path.text };
  const original = await readDocument(bytes, from);
  const fileText = await readFileText(bytes, from, original.format);
  const inFile = await redactMarkdown(fileText);
  const isRewritten = inFile.cuts.length > 0 && PLAIN_FORMATS.includes(original.format);
  const copy = isRewritten ? Buffer.from(inFile.text) : bytes;
  const read = isRewritten
    ? await readDocument(copy, { ...from, mediaType: from.mediaType?.split(";")[0] })
    : original;
  const { document, redacted } = await redactDocument(read);
  if (redacted.length === 0 && (isRewritten || inFile.cuts.length === 0))
    return {
      name: path.text,
      bytes: copy,
      document,
      redacted: mergeRedactions(path.redacted, inFile.redacted),
    };

  // Markup may be all that labels a credential, so its value is looked for in the text as well.
  for (const { start, end, marker } of inFile.cuts) {
    const value = fileText.slice(start, end);
    if (DISTINCTIVE.test(value)) document.text = document.text.replaceAll(value, marker);
  }
  const counted = isRewritten || redacted.length === 0 ? inFile.redacted : [];
  return {
    name: extname(path.text) === ".md" ? path.text : `${path.text}.md`,
    bytes: Buffer.from(withFields(`${document.text}\n`, { title: document.title })),
    document,
    redacted: mergeRedactions(path.redacted, counted, redacted),
  };
}

/** Redacts any file of a vault. Of a binary file that is not a readable document, only the name is checked. */
export async function redactFile(path: string, bytes: Buffer): Promise<RedactedFile> {
  try {
    if (path.startsWith(RAW)) return await readRedacted(bytes, { name: path });
  } catch (error) {
    if (!(error instanceof BethinkError)) throw error;
  }
  const name = await redactPath(path);
  const { text, redacted } = await redactMarkdown(bytes.includes(0) ? "" : bytes.toString());
  return {
    name: name.text,
    bytes: redacted.length > 0 ? Buffer.from(text) : bytes,
    redacted: mergeRedactions(name.redacted, redacted),
  };
}

/** Redacts each part of a path by itself, and keeps the extension, which decides how the file is read. */
async function redactPath(path: string): Promise<{ text: string; redacted: Redaction[] }> {
  const extension = /\.[a-z\d]{1,8}$/i.exec(path)?.[0] ?? "";
  const parts = await Promise.all(
    path
      .slice(0, path.length - extension.length)
      .split("/")
      .map((part) => redact(part)),
  );
  return {
    text: parts.map(({ text }) => text).join("/") + extension,
    redacted: mergeRedactions(...parts.map(({ redacted }) => redacted)),
  };
}

async function redactDocument(document: Document): Promise<{ document: Document; redacted: Redaction[] }> {
  const { text, cuts, redacted } = await redactMarkdown(document.text);
  const title = await redactMarkdown(document.title);
  const marks = document.marks.map(({ start, label }) => {
    const before = cuts.filter((cut) => cut.start < start);
    const shift = before.reduce(
      (sum, cut) => sum + cut.marker.length - (Math.min(cut.end, start) - cut.start),
      0,
    );
    return { start: start + shift, label };
  });
  return {
    document: { ...document, title: title.text, text, marks },
    // A title is usually a line of the text, whose credentials are counted already.
    redacted: redacted.length > 0 ? redacted : title.redacted,
  };
}
