/**
 * The tools that a model edits a draft with. None writes to disk, and only pages and the inbox can change.
 */
import * as z from "zod/mini";
import { BethinkError } from "../../../core/errors.ts";
import { asData } from "../../../core/prompt.ts";
import { type Tool, tool } from "../../agent/tool.ts";
import type { Draft } from "../compile/draft.ts";
import { subjectOf } from "../gates/structure.ts";
import { withoutFootnotes } from "../pages/footnotes.ts";
import { splitPage, withFields } from "../pages/front-matter.ts";
import { addToSection } from "../pages/rewrite.ts";
import { sentencesOf } from "../pages/sentences.ts";
import { deletePage } from "../pages/upkeep.ts";
import { partsOf } from "../sources/passages.ts";
import { showPassages } from "../sources/show.ts";
import { raise, WRITERS_KINDS } from "../vault/inbox.ts";
import { FOLDERS, isPage, isWellPlaced } from "../vault/layout.ts";

/** Searches the published pages, and returns the best matches first. */
export type FindPages = (query: string) => Promise<{ page: string; text: string }[]>;

const path = z.string().check(z.describe("Such as wiki/entities/Ada Lovelace.md"));
const words = z.string().check(
  z.minLength(1),
  z.overwrite((text) => text.toWellFormed().replace(/\r\n?/g, "\n").replaceAll("\0", "")),
);

export function bodyOf(page: string): string {
  return splitPage(withoutFootnotes(page)).body.trim();
}

export function readingTools({ vaultState }: Draft, findPages: FindPages): Tool[] {
  return [
    tool({
      name: "search",
      description: "Finds published pages by keywords.",
      input: z.strictObject({ query: words }),
      async run({ query }) {
        const hits = (await findPages(query)).map(({ page, text }) => asData("page", text, { path: page }));
        return hits.join("\n") || "No page matches.";
      },
    }),
    tool({
      name: "read_page",
      description: "Gives a page as it is in your draft.",
      input: z.strictObject({ path }),
      run: async ({ path }) => asData("page", bodyOf(await pageAt(vaultState.files, path)), { path }),
    }),
    tool({
      name: "read_source",
      description: "Gives the part of a source that holds a cited passage.",
      input: z.strictObject({ citation: words.check(z.describe("Such as abc123-d4e5f")) }),
      async run({ citation }) {
        const [passage] = await vaultState.cited([citation.replace(/[[\]^]/g, "")]);
        if (!passage) throw new BethinkError("not_found", "No source has that passage.");
        return showPassages(
          partsOf(await vaultState.passagesOf(passage.source)).find((part) => part.includes(passage)) ?? [],
        );
      },
    }),
  ];
}

export function writingTools({ vaultState, batch, date }: Draft): Tool[] {
  const { files } = vaultState;
  async function save(path: string, text: string, tags?: string[]): Promise<string> {
    // The writer may not change the front matter, because no gate would check what it put there.
    if (splitPage(text).head !== splitPage(await files.read(path)).head)
      throw new BethinkError("forbidden", "Write the body alone. Code writes the front matter.");
    files.write(path, withFields(text, { tags }));
    return `Saved ${path}.`;
  }
  return [
    tool({
      name: "write_page",
      description: "Makes a page, or replaces one that you made in this draft.",
      input: z.strictObject({
        path,
        body: words,
        tags: z.optional(z.array(z.string().check(z.regex(/^[\p{L}\p{N}_/-]{1,40}$/u)))),
      }),
      async run({ path, body, tags }) {
        requireFreePlace(vaultState.pages(), path);
        const before = await files.read(path);
        if (files.base().has(path) && sentencesOf(before).length > 0) {
          throw new BethinkError("conflict", `${path} is published. Use add_to_page or edit_page.`);
        }
        const { head } = splitPage(before);
        return save(path, `${head}${head && "\n"}${bodyOf(body)}\n`, tags);
      },
    }),
    tool({
      name: "add_to_page",
      description: "Adds Markdown at the end of a page's section, which is made if it is missing.",
      input: z.strictObject({
        path,
        heading: z.string().check(z.describe("Without #. Empty for the page's opening.")),
        text: words,
      }),
      run: async ({ path, heading, text }) =>
        save(path, addToSection(await pageAt(files, path), heading.replace(/^#+ /, ""), text)),
    }),
    tool({
      name: "edit_page",
      description: "Replaces some text that stands exactly once in a page.",
      input: z.strictObject({ path, old: words, new: z.string() }),
      async run({ path, old, new: replacement }) {
        const { head, body } = splitPage(withoutFootnotes(await pageAt(files, path)));
        const pieces = body.split(old);
        if (pieces.length !== 2)
          throw new BethinkError("invalid", `That text stands ${pieces.length - 1} times in ${path}.`);
        return save(path, head + pieces.join(replacement.toWellFormed().replace(/[\r\0]/g, "")));
      },
    }),
    tool({
      name: "delete_page",
      description: "Deletes a page, once its sentences have been moved, unchanged, to another.",
      input: z.strictObject({ path }),
      async run({ path }) {
        await pageAt(files, path);
        await deletePage(vaultState, path);
        return `Deleted ${path}.`;
      },
    }),
    tool({
      name: "raise",
      description: "Leaves a note in the owner's inbox.",
      input: z.strictObject({ kind: z.enum(WRITERS_KINDS), title: words, text: words }),
      run(note) {
        raise(vaultState, { ...note, date, batch: batch.id, sources: batch.members.map(({ key }) => key) });
        return "Noted.";
      },
    }),
  ];
}

async function pageAt(files: Draft["vaultState"]["files"], path: string): Promise<string> {
  if (isPage(path) && files.has(path)) return files.read(path);
  throw new BethinkError("not_found", `There is no page ${path}.`);
}

function requireFreePlace(pages: string[], path: string): void {
  if (!isWellPlaced(path)) {
    const form = `wiki/FOLDER/NAME.md, where FOLDER is ${Object.values(FOLDERS).join(" or ")}`;
    throw new BethinkError(
      "forbidden",
      `A page's path is ${form}, and NAME has none of / \\ : * ? " < > | # ^ [ ].`,
    );
  }
  const twin = pages.find((page) => page !== path && subjectOf(page) === subjectOf(path));
  if (twin) throw new BethinkError("conflict", `That subject has a page: ${twin}. Add to it.`);
}
