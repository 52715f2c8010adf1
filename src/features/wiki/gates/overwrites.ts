/** The part of Gate 2 that reviews the sentences which a draft removes. */
import * as z from "zod/mini";
import { chunksOf } from "../../../core/batches.ts";
import { asData } from "../../../core/prompt.ts";
import type { Chat } from "../../../runs/chat.ts";
import { structured } from "../../../runs/structured.ts";
import type { Draft } from "../compile/draft.ts";
import { withoutFootnotes } from "../pages/footnotes.ts";
import { showPassages } from "../sources/show.ts";
import { INBOX } from "../vault/layout.ts";
import type { Changes, Placed } from "./changes.ts";
import { exactlyThese, MOST_AT_ONCE } from "./listing.ts";
import { OVERWRITES_TASK } from "./prompts.ts";
import type { Review } from "./verdict.ts";

/** Returns one function for each request to the reviewer. Each takes the step key to run under. */
export function reviewOverwrites(
  chat: Chat,
  draft: Draft,
  changes: Changes,
): ((key: string) => Promise<Partial<Review>>)[] {
  const { removed } = changes;
  return [...new Set(removed.map(({ page }) => page))]
    .flatMap((page) =>
      chunksOf(
        removed.filter((sentence) => sentence.page === page),
        MOST_AT_ONCE,
      ),
    )
    .map((sentences) => (key) => ask(chat, key, draft, changes, sentences));
}

async function ask(
  chat: Chat,
  key: string,
  { vaultState }: Draft,
  { added }: Changes,
  sentences: Placed[],
): Promise<Partial<Review>> {
  const { files } = vaultState;
  const [{ page }] = sentences;
  // If the page was deleted, its content may have moved to any other page.
  const replacements = added.filter((sentence) => sentence.page === page || !files.has(page));
  const pages = await files.readAll([...new Set([page, ...replacements.map((sentence) => sentence.page)])]);
  const notes = await files.readAll(files.changed().filter((path) => path.startsWith(INBOX)));
  const prompt = [
    asData("removed", sentences.map(({ text }, index) => `${index + 1}. ${text}`).join("\n"), { from: page }),
    ...[...pages].map(([path, text]) => asData("page", withoutFootnotes(text), { path })),
    ...[...notes.values()].map((note) => asData("note", note)),
    showPassages(await vaultState.cited([...new Set(replacements.flatMap(({ citations }) => citations))])),
  ];
  const judgement = z.object({
    sentence: z.int(),
    kept: z.boolean(),
    supported: z.boolean(),
    disclosed: z.boolean(),
    reason: z.string(),
  });
  const schema = z.object({ overwrites: z.array(judgement).check(exactlyThese(sentences.length)) });
  const { overwrites } = await structured(chat, key, {
    system: OVERWRITES_TASK,
    prompt: prompt.join("\n\n"),
    schema,
  });
  return {
    overwrites: overwrites.map(({ sentence, ...judged }) => {
      const { line, text } = sentences[sentence - 1];
      return { page, line, text, ...judged };
    }),
  };
}
