/**
 * The tools that a model edits a draft with. None writes to disk, and only pages and the inbox can change.
 */
import * as z from "zod/mini";
import { BethinkError } from "../../../core/errors.ts";
import { asData } from "../../../core/prompt.ts";
import { type Tool, tool } from "../../agent/tool.ts";
import type { Draft } from "../compile/draft.ts";
import type { FindPages } from "../compile/nearby.ts";
import { aliasesIn, findNamesake, loadNames } from "../pages/aliases.ts";
import { withoutFootnotes } from "../pages/footnotes.ts";
import { splitPage, withFields } from "../pages/front-matter.ts";
import { addToSection } from "../pages/rewrite.ts";
import { sentencesOf, withFencesClosed } from "../pages/sentences.ts";
import { deletePage } from "../pages/upkeep.ts";
import { withContext } from "../sources/context.ts";
import { showPassages } from "../sources/show.ts";
import { raise, WRITERS_KINDS } from "../vault/inbox.ts";
import { FOLDERS, isPage, isWellPlaced, nameOf } from "../vault/layout.ts";
import type { VaultState } from "../vault/state.ts";

/** How many passages `read_source` gives on each side of the one that is asked for. */
const PASSAGES_AROUND = 8;

const path = z.string().check(z.describe("Such as wiki/entities/Ada Lovelace.md"));
const words = z.string().check(
  z.minLength(1),
  z.overwrite((text) => withFencesClosed(text.toWellFormed().replace(/\r\n?/g, "\n").replaceAll("\0", ""))),
);
const aliases = z.optional(
  z
    .array(z.string().check(z.regex(/^[^\p{C}[\]|<>#^]{1,60}$/u)))
    .check(z.describe("The subject's other names")),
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
      description: "Gives a cited passage, and those around it.",
      input: z.strictObject({ citation: words.check(z.describe("Such as abc123-d4e5f")) }),
      async run({ citation }) {
        const [passage] = await vaultState.cited([citation.replace(/[[\]^]/g, "")]);
        if (!passage) throw new BethinkError("not_found", "No source has that passage.");
        return showPassages(await withContext(vaultState, [passage], PASSAGES_AROUND));
      },
    }),
  ];
}

interface Fields {
  tags?: string[];
  aliases?: string[];
}

export function writingTools({ vaultState, batch, date }: Draft): Tool[] {
  const { files } = vaultState;
  async function save(path: string, text: string, { tags, aliases = [] }: Fields = {}): Promise<string> {
    // The writer may not change the front matter, because no gate would check what it put there.
    if (splitPage(text).head !== splitPage(await files.read(path)).head)
      throw new BethinkError("forbidden", "Write the body alone. Code writes the front matter.");
    await requireOwnSubject(vaultState, path, files.has(path) ? aliases : [nameOf(path), ...aliases]);
    const all = [...new Set([...aliasesIn(text), ...aliases])];
    files.write(path, withFields(text, { tags, aliases: aliases.length > 0 ? all : undefined }));
    return `Saved ${path}.`;
  }
  return [
    tool({
      name: "write_page",
      description: "Makes a page, or replaces one that you made in this draft.",
      input: z.strictObject({
        path,
        body: words,
        aliases,
        tags: z.optional(z.array(z.string().check(z.regex(/^[\p{L}\p{N}_/-]{1,40}$/u)))),
      }),
      async run({ path, body, ...fields }) {
        requireGoodPath(path);
        const before = await files.read(path);
        if (files.base().has(path) && sentencesOf(before).length > 0) {
          throw new BethinkError("conflict", `${path} is published. Use add_to_page or edit_page.`);
        }
        const { head } = splitPage(before);
        return save(path, `${head}${head && "\n"}${bodyOf(body)}\n`, fields);
      },
    }),
    tool({
      name: "add_to_page",
      description: "Adds Markdown at the end of a page's section, which is made if it is missing.",
      input: z.strictObject({
        path,
        heading: z.string().check(z.describe("Without #. Empty for the page's opening.")),
        text: words,
        aliases,
      }),
      run: async ({ path, heading, text, ...fields }) =>
        save(path, addToSection(await pageAt(files, path), heading.replace(/^#+ /, ""), text), fields),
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
        return save(
          path,
          head + withFencesClosed(pieces.join(replacement.toWellFormed().replace(/[\r\0]/g, ""))),
        );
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

function requireGoodPath(path: string): void {
  if (!isWellPlaced(path)) {
    const form = `wiki/FOLDER/NAME.md, where FOLDER is ${Object.values(FOLDERS).join(" or ")}`;
    throw new BethinkError(
      "forbidden",
      `A page's path is ${form}, and NAME has none of / \\ : * ? " < > | # ^ [ ].`,
    );
  }
}

/** A namesake with no sentences is let through, since a redo empties pages that are only deleted later. */
async function requireOwnSubject(vaultState: VaultState, path: string, names: string[]): Promise<void> {
  if (names.length === 0) return;
  const twin = findNamesake(await loadNames(vaultState), names, path);
  if (twin && sentencesOf(await vaultState.files.read(twin)).length > 0)
    throw new BethinkError("conflict", `That subject has a page: ${twin}. Add to it.`);
}
