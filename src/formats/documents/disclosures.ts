/**
 * Opens what a reader of a page could open: accordions, tabs and the like. A control's label is often the question
 * that its panel answers, so each is kept, above its panel.
 */
import { all, type Element, type Page } from "./dom.ts";

export const HIDDEN = "[hidden], [aria-hidden=true], [style*='display:none'], [style*='display: none']";

const BUTTON = "button, [role=button], label[for]";
const CONTROL = `${BUTTON}, [role=tab], [aria-controls], [aria-expanded], [data-toggle], [data-bs-toggle]`;
const TAB = "[role=tab], [data-toggle=tab], [data-bs-toggle=tab], [data-toggle=pill], [data-bs-toggle=pill]";
const MENU =
  "nav, [role=navigation], [role=menu], [role=listbox], [role=search], dialog, [role=dialog], .dropdown-menu, .modal";
const OPENS_MENU =
  "[aria-haspopup]:not([aria-haspopup=false]), [data-toggle=dropdown], [data-bs-toggle=dropdown], .navbar-toggler";
const TARGET_ATTRIBUTES = ["aria-controls", "data-bs-target", "data-target", "href"];
const CONTROL_CLASS = /accordion|collaps|faq|question|disclosure/i;
const PANEL_CLASS = /accordion|collaps|faq|answer|tab-?(?:pane|content)/i;
const HOLDS_LABEL = "h1, h2, h3, h4, h5, h6, summary, dt, th, legend";
/** These labels say what a button does, and nothing of the subject. */
const COMMAND =
  /^(?:(?:copy|share|close|(?:toggle |open )?(?:menu|navigation))(?: link| code)?|(?:show|read|see) (?:more|less)|(?:expand|collapse)(?: all)?|[^\p{L}\p{N}]*)$/iu;
/** A button with this many words is a statement, where "Copy" and "Add to basket" are commands. */
const FEWEST_WORDS = 5;

export function openDisclosures(page: Page): void {
  const ids = new Map(all(page, "[id]").map((element) => [element.getAttribute("id"), element]));
  const targetOf = (control: Element): Element | undefined =>
    TARGET_ATTRIBUTES.map((name) => ids.get(control.getAttribute(name)?.replace(/^#/, "") ?? "")).find(
      Boolean,
    );

  labelTabPanels(page, targetOf);
  for (const control of all(page, CONTROL)) {
    const panel = targetOf(control) ?? findNext(control);
    if (control.matches(OPENS_MENU) || control.closest(MENU)) continue;
    if (panel && isDisclosure(control) && !panel.matches(MENU)) {
      reveal(panel);
      keepLabel(page, control);
    } else if (isPartOfText(control)) keepLabel(page, control);
  }
  for (const element of all(page, HIDDEN)) if (isPanel(element)) reveal(element);
}

/** Tabs stand in a row, apart from their panels. Those that name no panel are in the same order as the panels. */
function labelTabPanels(page: Page, targetOf: (tab: Element) => Element | undefined): void {
  const pairs = new Map<Element, Element>();
  for (const tab of all(page, TAB)) {
    const panel = targetOf(tab);
    if (panel && !panel.contains(tab)) pairs.set(tab, panel);
  }
  for (const row of all(page, "[role=tablist], .tabbed-labels")) {
    const tabs = all(row, `${TAB}, label`);
    const panels = [...findPanelsAfter(row, tabs.length)];
    if (panels.length === tabs.length && !tabs.some((tab) => pairs.has(tab)))
      for (const [place, tab] of tabs.entries()) pairs.set(tab, panels[place]);
  }
  for (const [tab, panel] of pairs) {
    reveal(panel);
    const label = page.createElement("p");
    label.textContent = tab.textContent;
    panel.insertBefore(label, panel.firstChild);
    tab.remove();
  }
}

function* findPanelsAfter(row: Element, most: number): Generator<Element> {
  let next = findNext(row);
  for (let count = 0; next && count < most; count++, next = next.nextElementSibling ?? undefined) {
    yield* [next, ...Array.from(next.children)].filter((each) =>
      each.matches("[role=tabpanel], .tabbed-block"),
    );
  }
}

/** The element after this one, or after the heading or box that wraps it. */
function findNext(element: Element): Element | undefined {
  return element.nextElementSibling ?? element.parentElement?.nextElementSibling ?? undefined;
}

function isDisclosure(control: Element): boolean {
  return (
    control.matches(
      `[aria-expanded], [aria-controls], [data-toggle=collapse], [data-bs-toggle=collapse], ${TAB}`,
    ) ||
    Boolean(control.closest(HOLDS_LABEL) || control.querySelector(HOLDS_LABEL)) ||
    CONTROL_CLASS.test(`${control.className} ${control.parentElement?.className}`) ||
    isQuestion(control)
  );
}

/** Whether a control is a question, a statement, some words of a sentence, or the heading of the block after it. */
function isPartOfText(control: Element): boolean {
  const isInSentence = [control.previousSibling, control.nextSibling].some(
    (node) => node?.nodeName === "#text" && /\p{L}/u.test(node.textContent),
  );
  const isLong = control.textContent.trim().split(/\s+/).length >= FEWEST_WORDS;
  const headsBlock =
    !control.closest("form") && Boolean(control.nextElementSibling?.matches("div, section, p"));
  return isInSentence || isLong || headsBlock || isDisclosure(control);
}

function isQuestion(element: Element): boolean {
  return /[?？؟][^\p{L}\p{N}]*$/u.test(element.textContent.trim().slice(-20));
}

/** Whether a hidden element is one that a script shows, though no control names it. */
function isPanel(element: Element): boolean {
  if (element.matches("[hidden=until-found], [role=tabpanel], [role=region][aria-labelledby], dd"))
    return true;
  const before = element.previousElementSibling;
  if (!before || !element.matches("div, section, p, ul, ol")) return false;
  return PANEL_CLASS.test(element.className) || (!before.matches("p") && isQuestion(before));
}

/** A class can hide a panel too, in the eyes of the library that finds a page's main content. */
function reveal(panel: Element): void {
  if (panel.matches("i, span:empty, svg")) return;
  for (const name of ["hidden", "aria-hidden", "style", "class"]) panel.removeAttribute(name);
}

/** Turns a button into plain text, since the buttons that remain are dropped. */
function keepLabel(page: Page, control: Element): void {
  if (!control.matches(BUTTON) || control.matches(HOLDS_LABEL) || control.closest("pre")) return;
  if (control.matches(HIDDEN) || COMMAND.test(control.textContent.trim())) return;
  const isInline = control.parentElement?.matches(`${HOLDS_LABEL}, p, li, td, span, a`);
  const label = page.createElement(isInline ? "span" : "div");
  while (control.firstChild) label.insertBefore(control.firstChild, null);
  control.replaceWith(label);
}
