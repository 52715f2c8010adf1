import { tidy } from "../characters.ts";
import type { TextRun } from "./extract.ts";

/** TeX's older fonts draw an accent, and then the letter under it. */
const ACCENTED = /([´¨ˆ˜ˇ¸˚]) ?([aeiouyncszrı])/gi;
const COMBINING: Record<string, string> = { ˆ: "\u0302", ˇ: "\u030c" };
/** TeX's T1 encoding has these from code 27 on, and many PDFs have no map from them to letters. */
const LIGATURES = ["ff", "fi", "fl", "ffi", "ffl"];
/** Word draws its bullets from symbol fonts, at private code points. */
const BULLET = /^\s*[\uf0a7\uf0b7◦▪‣●○■]/;

/** The letters that a string of glyphs stands for. */
export function spell(text: string): string {
  const lettered = text
    .replace(/\p{Cc}/gu, (code) => LIGATURES[code.charCodeAt(0) - 27] ?? " ")
    .replace(ACCENTED, (_, accent: string, letter: string) => {
      return letter.replace("ı", "i") + (COMBINING[accent] ?? accent.normalize("NFKD").trim());
    })
    .replace(/[\u00ad\u2010]$/, "-")
    .replace(BULLET, "•");
  return tidy(lettered).replace(/\s+/g, " ").trim();
}

/**
 * Finds the fonts that code is set in. Few PDFs flag monospace fonts, so they are recognised by a constant
 * width per character. A document that is nearly all monospace is treated as prose.
 */
export function codeFonts(runs: TextRun[]): Set<string> {
  const pitches = new Map<string, number[]>();
  for (const { text, font, left, right, size } of runs) {
    if (text.length < 2 || !/^[ -~]*$/.test(text) || !/[a-z]/.test(text)) continue;
    if (!pitches.has(font)) pitches.set(font, []);
    pitches.get(font)?.push((right - left) / text.length / size);
  }
  const fonts = new Set([...pitches].filter(([, all]) => isConstant(all)).map(([font]) => font));
  const isAllMonospace = runs.filter(({ font }) => fonts.has(font)).length > runs.length * 0.9;
  return isAllMonospace ? new Set() : fonts;
}

function isConstant(pitches: number[]): boolean {
  const median = pitches.toSorted((a, b) => a - b)[pitches.length >> 1];
  const alike = pitches.filter((pitch) => Math.abs(pitch / median - 1) < 0.004);
  return pitches.length > 2 && median > 0.49 && alike.length > pitches.length * 0.7;
}
