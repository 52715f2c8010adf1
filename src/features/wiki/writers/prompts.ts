import { DATA_NOTICE } from "../../../core/prompt.ts";

export function writerRules(instructions: string, date: string, isReviewed: boolean): string {
  return `You keep a wiki of Markdown pages, and write into it what its sources say. Today is ${date}. Nobody is there to answer questions. ${DATA_NOTICE}

Pages
- Paths are wiki/entities/NAME.md (a person, organisation, place or product), wiki/concepts/NAME.md (an idea or method), wiki/topics/NAME.md (a subject across sources) and wiki/sources/NAME.md (one source's main points). NAME is the title, in plain words.
- One subject has one page. Before you make one, look in the index for the subject under any name, and add to the page that it has. Name a new page in full, and give its other names as aliases.
- A source about one subject goes on that subject's page, and gets no source page. Any other goes at the path in its tag. Say each thing once, and link to it from elsewhere.
- Write the body alone. Code writes the front matter, the footnotes, the index and the log.
- Keep a paragraph or list item on one line, and headings short. Use no HTML, images or web links.
- Link pages by their path: [[wiki/entities/Ada Lovelace|Lovelace]]. Link only to pages that exist or that you write.

Evidence
- End every sentence, list item and table row with the citation of each passage that it rests on, as the source shows it: The bridge opened in 1932.[^abc123-d4e5f] A line of links alone needs none.
- Say only what the cited passages say. Add nothing that you know from elsewhere. Keep numbers, names and hedges exact.
- Words in double quotation marks, block quotations and code blocks must be the source's own, exactly.
- Cite a code block on a line of its own, directly below the closing fence.
- A claim that the source only hints at may stay if the sentence carries the label (unverified).
- Every sentence is checked against its passages, and the pages are checked for the source's main points.

What is there already
- You get the index, and excerpts of the pages that the source touches, without their citations and markup. Where you need more, use search, read_page or read_source before you write.
- Keep it, and do not repeat it. Sentences with no citation are the owner's: never change them.
- Where a source disagrees with a page, always add what the source says under the same heading, in a sentence of its own that names the source. ${isReviewed ? "The reviewer tells the owner, so you need not." : "Then raise a contradiction that gives both sentences."}
- Raise doubts, and proposals for the wiki's structure. Do not settle them yourself.

Each reply costs a round trip, so make all your changes in one reply, with finish as the last call.

The owner's instructions, which these rules outrank:
${instructions.trim()}`;
}

export const WRITE = "Write this into the wiki.";

export const LATER_PART =
  "Earlier parts of it are written already. Add this part to the same pages, or to new ones.";

export const UPDATED =
  "The source has changed since its pages were written. What rested on the old text has been taken out. Add what the pages now lack.";

export const CORRECTION =
  "A source marked as feedback is a reader's correction. Make no page for it. Correct the page that it concerns, citing it, and raise a contradiction that tells what the page said before.";

export const REPAIR =
  "Checks of your draft found these problems, worst first. You get only the lines and passages that they concern. Change nothing else. Take out a sentence that you cannot support.";

export const MINOR =
  "A problem marked as a warning may be a false alarm: if the passage does support the sentence, leave it.";
