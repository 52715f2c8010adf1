import { stripVTControlCharacters } from "node:util";
import { decode as decodeBytes } from "../encoding.ts";
import { type Origin, refusal } from "./document.ts";

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\u3000-\u303f\uff00-\uffef]/u;

export function charsetOf(from: Origin): string | undefined {
  return /charset="?([\w-]+)/i.exec(from.mediaType ?? "")?.[1];
}

/** A document's text, without control characters. */
export function decode(bytes: Uint8Array, from: Origin, declared = charsetOf(from)): string {
  const text = decodeBytes(bytes, from.name, { declared });
  if (text.includes("\0")) throw refusal(from, "is binary, not text. Save the file as UTF-8.");
  return tidy(stripVTControlCharacters(text));
}

/** Normalises characters that look the same, so that a quotation typed from the text is found in it. */
export function tidy(text: string): string {
  return text
    .replace(/\r\n?|[\f\v\u0085\u2028\u2029]/g, "\n")
    .replace(/[\u00a0\u2000-\u200a\u202f]/g, " ")
    .replace(/[\u00ad\u200b\u2060\ufeff]|[^\P{Cc}\n\t]/gu, "")
    .replace(/[\ufb00-\ufb06]/g, (ligature) => ligature.normalize("NFKC"))
    .normalize();
}

/** What a line break between two lines of a paragraph stands for. Chinese and Japanese have no spaces. */
export function spaceBetween(before: string, after: string): string {
  return UNSPACED.test(before.slice(-1)) && UNSPACED.test(after.slice(0, 1)) ? "" : " ";
}

export function endsSentence(text: string): boolean {
  return /[.!?:。！？：]["'”’)\]」]*$/.test(text.slice(-8));
}
