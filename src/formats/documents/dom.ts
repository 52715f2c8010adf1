import { createRequire } from "node:module";
import { Parser } from "htmlparser2";
import { LIMITS } from "../../core/limits.ts";
import { type Origin, refusal } from "./document.ts";

/** The part of the DOM that the readers use. TypeScript's own types for it would declare a browser's globals. */
export interface Element {
  nodeName: string;
  textContent: string;
  outerHTML: string;
  className: string;
  children: ArrayLike<Element>;
  parentNode: Element;
  parentElement: Element | null;
  firstChild: Element | null;
  previousSibling: Element | null;
  nextSibling: Element | null;
  previousElementSibling: Element | null;
  nextElementSibling: Element | null;
  getAttribute(name: string): string | null;
  setAttribute(name: string, value: string): void;
  removeAttribute(name: string): void;
  matches(selector: string): boolean;
  contains(other: Element): boolean;
  querySelector(selector: string): Element | undefined;
  querySelectorAll(selector: string): ArrayLike<Element>;
  closest(selector: string): Element | null;
  insertBefore(node: Element, before: Element | null): void;
  replaceWith(replacement: Element | string): void;
  remove(): void;
}

export interface Page extends Element {
  title: string;
  body: Element;
  createElement(name: string): Element;
}

// Domino is loaded with `require`, because its type declarations name a different package.
const domino: { createDocument(html: string, force: true): Page } = createRequire(import.meta.url)(
  "@mixmark-io/domino",
);

/** Parses as a browser does, but runs no script and loads nothing. */
export function parseHtml(html: string, from: Origin): Page {
  refuseDeepNesting(html, from, { xmlMode: false });
  return domino.createDocument(html, true);
}

export function all(root: Element, selector: string): Element[] {
  return Array.from(root.querySelectorAll(selector));
}

/** Building and walking a tree costs the square of its depth, so depth is counted first, in a stream. */
export function refuseDeepNesting(markup: string, from: Origin, options: { xmlMode: boolean }): void {
  let depth = 0;
  const onopentagname = () => {
    if (++depth > LIMITS.markupDepth)
      throw refusal(from, `has elements nested more than ${LIMITS.markupDepth} deep.`);
  };
  new Parser({ onopentagname, onclosetag: () => depth-- }, options).end(markup);
}
