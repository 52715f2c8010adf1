import { Readable } from "node:stream";
import JSZip from "jszip";
import mammoth from "mammoth";
import { LIMITS } from "../../core/limits.ts";
import { openingHeading } from "./blocks.ts";
import { type Origin, type Reading, refusal } from "./document.ts";
import { parseHtml, refuseDeepNesting } from "./dom.ts";
import { toMarkdown } from "./to-markdown.ts";

/** The signature of the container format of old .doc files, which also wraps encrypted DOCX files. */
const COMPOUND_FILE = "d0cf11e0";
const STYLES = ["p[style-name='Title'] => h1:fresh", "p[style-name='Source Code'] => pre:separator('\\n')"];

export async function read(bytes: Uint8Array, from: Origin): Promise<Reading> {
  if (Buffer.from(bytes.subarray(0, 4)).toString("hex") === COMPOUND_FILE)
    throw refusal(from, "is encrypted, or an old .doc file. Save it as DOCX with no password.");

  const { value: html } = await mammoth.convertToHtml(
    { buffer: await checkedCopy(bytes, from) },
    {
      styleMap: STYLES,
      includeEmbeddedStyleMap: false,
      convertImage: mammoth.images.imgElement(async () => ({ src: "" })),
    },
  );
  const text = toMarkdown(parseHtml(html, from).body);
  return { title: openingHeading(text), text };
}

/** Mammoth unpacks with no limit, so it gets a copy of the XML parts. Declared sizes are not trusted. */
async function checkedCopy(bytes: Uint8Array, from: Origin): Promise<Buffer> {
  const copy = new JSZip();
  let total = 0;
  for (const part of (await JSZip.loadAsync(bytes)).file(/\.(xml|rels)$/)) {
    const chunks: Buffer[] = [];
    for await (const chunk of new Readable().wrap(part.nodeStream())) {
      total += chunk.length;
      if (total > LIMITS.markupMegabytes * 2 ** 20)
        throw refusal(from, `unpacks to more than ${LIMITS.markupMegabytes} MB of XML. Split it.`);
      chunks.push(chunk);
    }
    const xml = Buffer.concat(chunks);
    refuseDeepNesting(xml.toString(), from, { xmlMode: true });
    copy.file(part.name, xml);
  }
  return copy.generateAsync({ type: "nodebuffer" });
}
