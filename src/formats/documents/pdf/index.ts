import { openingHeading } from "../blocks.ts";
import { joinMarked, type Origin, type Reading, refusal } from "../document.ts";
import { inColumns } from "./columns.ts";
import { extractContained } from "./contained.ts";
import { rejoin } from "./continuations.ts";
import { withoutFurniture } from "./furniture.ts";
import { bodyStyle, linesOf } from "./lines.ts";
import { paragraphsOf } from "./paragraphs.ts";
import { render } from "./render.ts";

/** Matches placeholder titles that programs put in a PDF, and generic headings that make poor titles. */
const NO_TITLE =
  /^(untitled|unknown|name|abstract|contents|document\d*|about:blank)?$|^Microsoft \w+ - |\.(docx?|dvi|tex|pdf|indd|odt|html?)$/i;
const MOST_LISTED = 10;

export async function read(bytes: Uint8Array, from: Origin): Promise<Reading> {
  const { title, pages } = await extractContained(bytes, from);
  const printed = linesOf(pages);
  const body = bodyStyle(printed.flat());
  const content = withoutFurniture(printed, body);
  const blocks = rejoin(paragraphsOf(content.flatMap(inColumns), body));
  const { text, marks } = joinMarked(render(blocks));

  const letters = text.match(/\p{L}+/gu)?.join("").length ?? 0;
  const unmapped = text.match(/[\p{Co}\ufffd]/gu)?.length ?? 0;
  if (unmapped > letters)
    throw refusal(from, "has fonts that do not say which letters they draw. Run OCR on it.");
  if (letters === 0) throw refusal(from, "has no text: it is scanned or blank. Run OCR on it.");
  return {
    title: [title, openingHeading(text) ?? ""].find((each) => !NO_TITLE.test(each)),
    text,
    marks,
    notice: noticeOfBlanks(content, from),
  };
}

function noticeOfBlanks(pages: unknown[][], from: Origin): string | undefined {
  const blank = pages.flatMap((lines, index) => (lines.length === 0 ? index + 1 : []));
  if (blank.length === 0) return undefined;
  const listed = blank.slice(0, MOST_LISTED).join(", ") + (blank.length > MOST_LISTED ? ", …" : "");
  return `${from.name} has no text on ${blank.length} of its ${pages.length} pages (${listed}). If they are scanned, run OCR on it and add it again.`;
}
