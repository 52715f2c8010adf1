/** Finds payment card numbers, and the security codes that are written after them without a name. */
import { lineBefore, matchAt, matchesOf, type SecretMatch } from "./match.ts";

export const MAY_HOLD_CARD = /\d{4}.?\d{4}/;
const NUMBER =
  /(?<![\w.+/-]|\d )[2-6]\d{3}(?:\d{9,15}|([ .-])(?:\d{4}\1\d{4}\1\d{4}(?:\1\d{3}(?=\s*$))?|\d{6}\1\d{4,5}))(?![\w-]|\.\d| \d{4}(?![\d/]))/g;
/** The prefixes and lengths of Visa, Mastercard, American Express, Diners Club, JCB, Discover, UnionPay and Mir. */
const ISSUED = /^(?:4\d{15}|(?:5[1-5]|2[2-7]|35|6[0245])\d{14}|3[47]\d{13}|3[068]\d{12})$/;
const CARD_BEFORE =
  /(?:card|\bcc|\bpan\b|visa|amex|discover|karte|tarjeta|carte|cart[aã]o?|карт|卡|カード|카드)[^\d\n]{0,30}$/i;
const OTHER_BEFORE =
  /(?:\b|_)(?:id|order|tracking|invoice|serial|imei|iccid|isbn|ref|reference|ticket|parcel|timestamp|seed|library|loyalty|membership|sim|transaction|barcode)(?:\b|_)[^\d\n]{0,20}$/i;
/** An expiry date, and then the code. */
const CODE_AFTER = /[^\d\n]{1,24}\d\d? ?[/|-] ?(?:20)?\d\d\b[^\d\n]{1,30}(?<code>\d{3,4})\b(?![/.-]\d)/dy;

export function* findCards(text: string): Generator<SecretMatch[]> {
  for (const { 0: number, index: start } of matchesOf(NUMBER, text)) {
    if (!isCard(number.replace(/\D/g, ""), lineBefore(text, start))) continue;
    const end = start + number.length;
    yield [{ rule: "card", start, end }];
    const code = matchAt(CODE_AFTER, text, end)?.indices?.groups?.code;
    if (code) yield [{ rule: "card", start: code[0], end: code[1] }];
  }
}

/** A mistyped number gives most of a card away, so one that is called a card need not pass the checksum. */
function isCard(digits: string, before: string): boolean {
  const [named, other] = [CARD_BEFORE, OTHER_BEFORE].map((pattern) => pattern.exec(before)?.index ?? -1);
  const isNamed = named >= 0 && other < 0;
  if (other > named || /(?:library|loyalty|membership|sim) card/i.test(before)) return false;
  return isNamed ? ISSUED.test(digits) || passesLuhn(digits) : ISSUED.test(digits) && passesLuhn(digits);
}

function passesLuhn(digits: string): boolean {
  const values = [...digits].reverse().map((digit, place) => Number(digit) * (1 + (place % 2)));
  return values.reduce((sum, value) => sum + (value > 9 ? value - 9 : value), 0) % 10 === 0;
}
