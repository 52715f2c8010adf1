/** The structural rules, which need no model. Gate 1 applies them to a draft, and `lint` to the vault. */

import { groupBy } from "../../../core/batches.ts";
import { fieldsOf } from "../pages/front-matter.ts";
import { CODE, holdsQuotation, LINK, linksIn, plain, wordingOf } from "../pages/inline.ts";
import { linkResolver } from "../pages/links.ts";
import { outlineOf, QUOTATION } from "../pages/sentences.ts";
import { isListed } from "../vault/books.ts";
import { INDEX, identityOf, nameOf, typeOf } from "../vault/layout.ts";
import type { Cited, Source, VaultState } from "../vault/state.ts";
import { type Placed, placeOf } from "./changes.ts";
import type { Finding } from "./finding.ts";
import { withoutPageNames } from "./labels.ts";

/** A longer heading would amount to a sentence with no citation. */
const LONGEST_LABEL = 100;
/** Matches markup that could hide text from a reader, or load or run something when the page is opened. */
const ACTIVE_MARKUP = /(?<!\\)(?:<[a-z!/?]|!\[|%%|\^\[|\]\(|^\s*\[[^\]]+\]:)/i;
const ACTIVE_CODE = /^\s*(?:`{3,}|~{3,})\s*(?:dataview|query|templater)|`\$?=/i;

export class Structure {
  readonly #vaultState: VaultState;
  readonly #resolve: ReturnType<typeof linkResolver>;
  readonly #wordings = new Map<Source, Promise<string>>();

  constructor(vaultState: VaultState) {
    this.#vaultState = vaultState;
    this.#resolve = linkResolver(vaultState.files);
  }

  /** Checks the front matter, and the links and markup of the lines that are not in `before`. */
  page(page: string, text: string, before = ""): Finding[] {
    const [known, lines] = [new Set(before.split("\n")), text.split("\n")];
    const isNew = ({ line }: { line: number }): boolean => !known.has(lines[line - 1]);
    const outline = outlineOf(text);
    const labels = outline.labels.filter(isNew);
    const sentences = outline.sentences.filter(isNew);
    const prose = [...sentences.filter(({ form }) => form !== "code"), ...labels];
    const at =
      (rule: string, message: string) =>
      ({ line, written }: { line: number; written: string }): Finding => ({
        severity: "error",
        rule,
        message,
        page,
        line,
        sentence: plain(written),
      });
    return [
      ...frontMatterFindings(page, text, before),
      ...prose.flatMap((each) =>
        linksIn(each.written)
          .filter(
            (link) => link.target !== "" && !this.#resolve(link.target) && !before.includes(link.written),
          )
          .map((link) => at("link", `${link.written} leads to no page.`)(each)),
      ),
      ...prose
        .filter(({ written }) => ACTIVE_MARKUP.test(written.replace(CODE, "")))
        .map(at("markup", "Use no HTML, images, embeds, comments, web links or footnotes of your own.")),
      ...[...sentences, ...labels]
        .filter(({ written }) => ACTIVE_CODE.test(written))
        .map(at("markup", "Obsidian would run this code.")),
      ...labels
        .filter((each) => isWordy(each.written))
        .map(at("heading", `A heading or a link's text is at most ${LONGEST_LABEL} letters.`)),
    ];
  }

  /** Checks that each number in the new headings and other labels appears in these sources. */
  async labels(page: string, text: string, before: string, sources: Source[]): Promise<Finding[]> {
    const findings: Finding[] = [];
    for (const { line, written } of outlineOf(text).labels) {
      const shown = plain(withoutPageNames(written));
      for (const number of before.includes(written) ? [] : (shown.match(/\d{2,}/g) ?? [])) {
        const wordings = await Promise.all(sources.map((source) => this.#loadWording(source)));
        if (wordings.some((wording) => wording.includes(number))) continue;
        findings.push({
          severity: "error",
          rule: "heading",
          message: `No source of the page has the number ${number}.`,
          page,
          line,
          sentence: plain(written),
        });
      }
    }
    return findings;
  }

  /** Checks that a sentence has citations, that they resolve, and that its quotations are in its source. */
  async sentence(sentence: Placed): Promise<Finding[]> {
    const error = (rule: string, message: string): Finding[] => [
      { severity: "error", rule, message, ...placeOf(sentence) },
    ];
    const { citations } = sentence;
    if (citations.length === 0) return error("uncited", "The sentence cites no passage.");
    const passages = await this.#vaultState.cited(citations);
    const unknown = citations.filter((each) => !passages.some(({ citation }) => citation === each));
    if (unknown.length > 0) return error("citation", `No source has the passage ${unknown.join(" or ")}.`);
    for (const quotation of quotationsIn(sentence)) {
      if (!(await this.#isQuoted(quotation, passages)))
        return error("quotation", `Its source does not have the words: ${quotation}`);
    }
    return [];
  }

  /**
   * Checks that each page is in the index, and does not duplicate another page under a different spelling.
   */
  async placement(pages: string[]): Promise<Finding[]> {
    if (pages.length === 0) return [];
    const index = await this.#vaultState.files.read(INDEX);
    const namesakes = groupBy(this.#vaultState.pages(), subjectOf);
    return pages.flatMap((page): Finding[] => {
      const duplicate = namesakes.get(subjectOf(page))?.find((other) => other !== page);
      if (duplicate)
        return [
          {
            severity: "error",
            rule: "duplicate",
            page,
            message: `It has the name of ${duplicate}. Make them one page.`,
          },
        ];
      return isListed(index, page)
        ? []
        : [{ severity: "error", rule: "index", page, message: `${INDEX} does not list it.` }];
    });
  }

  async #isQuoted(quotation: string, passages: Cited[]): Promise<boolean> {
    if (passages.some((passage) => holdsQuotation(wordingOfPassages([passage]), quotation))) return true;
    const wordings = await Promise.all(passages.map(({ source }) => this.#loadWording(source)));
    return wordings.some((wording) => holdsQuotation(wording, quotation));
  }

  #loadWording(source: Source): Promise<string> {
    const wording = this.#wordings.get(source) ?? this.#vaultState.passagesOf(source).then(wordingOfPassages);
    this.#wordings.set(source, wording);
    return wording;
  }
}

/** Normalises passages for matching. A quotation may match either the plain text or the raw Markdown. */
export function wordingOfPassages(passages: Cited[]): string {
  const texts = passages.map(({ text }) => text);
  return wordingOf([...texts.map(plain), ...texts].join(" "));
}

/** Caches `subjectOf`, which every batch calls for every page. */
const subjects = new Map<string, string>();

/** Returns a key that is equal for duplicate pages. A source's page may share a name with another type. */
export function subjectOf(page: string): string {
  const subject = subjects.get(page) ?? `${typeOf(page) === "source"} ${identityOf(nameOf(page))}`;
  subjects.set(page, subject);
  return subject;
}

function quotationsIn({ text, form }: Placed): string[] {
  const quotations = form === "prose" ? (text.match(QUOTATION) ?? []) : [text];
  return quotations.filter((quotation) => /[\p{L}\p{N}]/u.test(quotation));
}

function isWordy(label: string): boolean {
  const shown = linksIn(label).map(({ words, target }) => (words === nameOf(target) ? "" : words));
  const cells = label.replace(LINK, "").split("|");
  return [...shown, ...cells].some((text) => (text.match(/[\p{L}\p{N}]/gu)?.length ?? 0) > LONGEST_LABEL);
}

/** Checks a page's front matter, unless the page already existed without valid front matter. */
function frontMatterFindings(page: string, text: string, before: string): Finding[] {
  const isSound = (version: string): boolean => {
    const { title, type } = fieldsOf(version);
    return title !== undefined && title !== null && type === typeOf(page);
  };
  if (isSound(text) || (before !== "" && !isSound(before))) return [];
  const message = `Its front matter must be YAML, with a title and the type ${typeOf(page) ?? "of its folder"}.`;
  return [{ severity: "error", rule: "front-matter", page, line: 1, message }];
}
