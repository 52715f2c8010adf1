/** Turns the bytes of a user's file into text. Every reader of files decodes here. */
import { isAscii, isUtf8 } from "node:buffer";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding.js";
import { analyse } from "chardet";
import { BethinkError } from "../core/errors.ts";

/** An encoding is told from at most this many chunks, counted from the first that is not ASCII. */
const SAMPLE_CHUNKS = 16;
const SAMPLE_BYTES = 2 ** 20;
const WESTERN = /^(ISO-8859-1|windows-1252)$/;
/** What a wrong encoding makes of accented letters: a capital or a sign inside a word, or a control character. */
const ODDITY = /(?<=\p{Ll})(?![A-Z])\p{Lu}|(?<=\p{L})[‡ˆ‰‹›ƒ§¨˜‚„](?=\p{L})|[\x80-\x9f]/gu;
const OTHER_LATIN = /^(ISO-8859-[29]|windows-125[0478])$/;
/** In points of confidence, out of 100. */
const CLEAR_LEAD = 15;

export interface Decoding {
  /** The encoding that the file is said to have. A byte order mark overrides it. */
  declared?: string;
  /** Told of the encoding, if the file is not UTF-8. */
  onEncoding?(encoding: string): void;
}

export function decode(bytes: Uint8Array, name: string, decoding: Decoding = {}): string {
  return decoderFor(bytes, name, decoding)(bytes, false);
}

/** The same bytes as UTF-8, with no byte order mark. Bytes that are UTF-8 already pass unchecked. */
export async function* asUtf8(
  chunks: AsyncIterable<Buffer>,
  name: string,
  decoding: Decoding = {},
): AsyncGenerator<Buffer> {
  const rest = (async function* () {
    yield* chunks;
  })();
  const sample: Buffer[] = [];
  for (let next = await rest.next(); !next.done; next = await rest.next()) {
    if (sample.length === 0 && isAscii(next.value)) yield next.value;
    // A sample that ends in an ASCII byte cuts no character of UTF-8 in two.
    else if (sample.push(next.value) === SAMPLE_CHUNKS || isAscii(next.value.subarray(-1))) break;
  }
  const start = Buffer.concat(sample);
  if (encodingOf(start, decoding) === "utf-8") {
    yield start.subarray(getBOMEncoding(start) ? 3 : 0);
    return yield* rest;
  }
  const decoder = decoderFor(start, name, decoding);
  yield Buffer.from(decoder(start, true));
  for await (const chunk of rest) yield Buffer.from(decoder(chunk, true));
  yield Buffer.from(decoder(new Uint8Array(), false));
}

function encodingOf(bytes: Uint8Array, { declared }: Decoding): string {
  return (getBOMEncoding(bytes) ?? declared ?? (isUtf8(bytes) ? "utf-8" : likeliest(bytes))).toLowerCase();
}

/** The Latin encodings look alike in a short text, so Excel's default in the West wins unless another leads clearly. */
function likeliest(bytes: Uint8Array): string {
  const matches = analyse(bytes.subarray(0, SAMPLE_BYTES));
  const western = matches.find(({ name }) => WESTERN.test(name))?.confidence ?? 0;
  const best = matches.find(
    ({ name, confidence }) => !OTHER_LATIN.test(name) || confidence > western + CLEAR_LEAD,
  );
  const name = best?.name ?? "windows-1252";
  // chardet does not know Mac Roman, in which Excel for Mac saves, and takes it for one of these.
  const isMac = WESTERN.test(name) && countOddities(bytes, "macintosh") < countOddities(bytes, name);
  return isMac ? "macintosh" : name;
}

function countOddities(bytes: Uint8Array, encoding: string): number {
  return new TextDecoder(encoding).decode(bytes.subarray(0, SAMPLE_BYTES)).match(ODDITY)?.length ?? 0;
}

function decoderFor(
  sample: Uint8Array,
  name: string,
  decoding: Decoding,
): (bytes: Uint8Array, stream: boolean) => string {
  const encoding = encodingOf(sample, decoding);
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  return (bytes, stream) => {
    try {
      if (decoder === undefined) {
        decoder = new TextDecoder(encoding, { fatal: true });
        if (decoder.encoding !== "utf-8") decoding.onEncoding?.(decoder.encoding);
      }
      return decoder.decode(bytes, { stream });
    } catch (cause) {
      const problem = `${name} cannot be read as ${encoding.toUpperCase()} text. Save the file as UTF-8.`;
      throw new BethinkError("invalid", problem, { cause });
    }
  };
}
