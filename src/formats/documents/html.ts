import sniffEncoding from "html-encoding-sniffer";
import { parseHTML } from "linkedom";
import { LIMITS } from "../../core/limits.ts";
import { openingHeading } from "./blocks.ts";
import { charsetOf, decode, tidy } from "./characters.ts";
import { HIDDEN, openDisclosures } from "./disclosures.ts";
import { type Origin, type Reading, refusal } from "./document.ts";
import { all, type Element, type Page, parseHtml } from "./dom.ts";
import { toMarkdown } from "./to-markdown.ts";
import { wallOf } from "./walls.ts";

const NEVER_PROSE = `script, style, template, noscript, svg, iframe, object, canvas, button, select, textarea,
  dialog, nav, [role=navigation], [role=search], [role=dialog], [role=banner], [role=contentinfo],
  ${HIDDEN}, body > footer`;

/** Defuddle removes these with all their text, though ASP.NET wraps a whole page in a form. */
const TAKEN_FOR_CLUTTER =
  "form, fieldset, aside:is([role=note], [role=alert], .note, .warning, .caution, .important, .tip, .admonition)";

/**
 * Defuddle's clutter heuristics also remove lists and whole sections, and `useAsync` contacts other sites.
 */
const DEFUDDLE_OPTIONS = {
  useAsync: false,
  removePartialSelectors: false,
  removeLowScoring: false,
  removeContentPatterns: false,
};

export async function read(bytes: Uint8Array, from: Origin): Promise<Reading> {
  if (bytes.length > LIMITS.markupMegabytes * 2 ** 20)
    throw refusal(from, `is more than ${LIMITS.markupMegabytes} MB of HTML. Split it.`);
  const encoding = sniffEncoding(bytes, {
    transportLayerEncodingLabel: charsetOf(from),
    defaultEncoding: "UTF-8",
  });
  const page = parseHtml(decode(bytes, from, encoding), from);

  const hasScripts = Boolean(page.querySelector("script"));
  openDisclosures(page);
  for (const element of all(page, NEVER_PROSE)) element.remove();
  const text = toMarkdown(await findMainContent(page, from));

  const wall = wallOf(page, text, hasScripts);
  if (wall)
    throw refusal(from, `is ${wall}, not a document. Save the page from a browser, and add that file.`);
  return { title: chooseTitle(page) || openingHeading(text), text };
}

/** A page's title often adds the site's name to its heading. */
function chooseTitle(page: Page): string {
  const heading = page
    .querySelector("h1")
    ?.textContent.replace(/[\s¶#]+/g, " ")
    .trim();
  const isTitle = heading && (page.title === "" || page.title.startsWith(heading));
  return tidy(isTitle ? heading : page.title);
}

/** Prefers the element that the page marks as its main content. Otherwise Defuddle guesses. */
async function findMainContent(page: Page, from: Origin): Promise<Element> {
  const main = page.querySelector("main, [role=main]");
  if (main?.textContent.trim()) {
    const articles = all(main, "article");
    const isMost = articles.length === 1 && articles[0].textContent.length > main.textContent.length / 2;
    return isMost ? articles[0] : main;
  }
  // Defuddle cannot be loaded by `require`, which a static import becomes in the command line's bundle.
  const { Defuddle } = await import("defuddle/node");
  // Defuddle needs parts of the DOM that only linkedom has, and linkedom needs HTML that is well formed.
  const { document } = parseHTML(page.outerHTML);
  for (const element of document.querySelectorAll(TAKEN_FOR_CLUTTER)) {
    const block = document.createElement("div");
    block.append(...element.childNodes);
    element.replaceWith(block);
  }
  const { content } = await Defuddle(document, undefined, DEFUDDLE_OPTIONS);
  return parseHtml(content, from).body;
}
