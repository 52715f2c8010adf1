/** From Greek to Khmer, kana to Han, and Hangul. Ranges compile much faster than script properties. */
const NON_LATIN = /[\u0370-\u17ff\u3040-\u9fff\uac00-\ud7af]/g;

/** Whether a text is mostly in a non-Latin script, which English models read badly, if at all. */
export function isNonLatin(text: string): boolean {
  return 3 * (text.match(NON_LATIN)?.length ?? 0) > (text.match(/[a-z]/gi)?.length ?? 0);
}
