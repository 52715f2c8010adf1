import * as z from "zod/mini";
import { BethinkError } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Memory } from "../../core/memory.ts";
import { AGENT_NOTE } from "../../memory/notes/authors.ts";
import { type Listed, lineOf, listing } from "./listing.ts";
import { type Tool, tool } from "./tool.ts";
import { type Change, FILTER_THRESHOLD, type WorkingContext } from "./working-context.ts";

export const RETRIEVED = 3;

type Metadata = Record<string, unknown>;

/** What the tools need of a scope. */
export interface Notebook {
  remember(
    text: string,
    options: { kind?: string; metadata?: Metadata; replaces?: string },
  ): Promise<{ id: string; status: "stored" | "duplicate" }>;
  recall(query: string, options: { limit: number; metadata?: Metadata }): Promise<{ items: Listed[] }>;
  history(id: string): Promise<Pick<Memory, "kind" | "retiredAt">[]>;
  retire(id: string): Promise<unknown>;
}

const described = <Schema extends z.ZodMiniType>(schema: Schema, text: string): Schema =>
  schema.check(z.describe(text));
const words = z.string().check(z.regex(/\S/, "must not be empty"));
const id = described(words, "The note's id, as it was shown in square brackets.");
const metadata = z.optional(z.record(z.string(), z.unknown()));

const INPUTS = {
  add: z.strictObject({ content: described(words, "One fact, in words that stand on their own."), metadata }),
  update: z.strictObject({ id, content: described(words, "The whole new text."), metadata }),
  delete: z.strictObject({ id, confirm: z.literal(true, "must be true, to confirm the deletion") }),
  retrieve: z.strictObject({
    query: words,
    limit: described(
      z.optional(z.int().check(z.minimum(1), z.maximum(LIMITS.retrieved))),
      `${RETRIEVED} by default.`,
    ),
    metadata: described(metadata, "Only memories whose metadata has all these values."),
  }),
  summarize: z.strictObject({
    span: described(
      z.optional(
        z.union([z.literal("all"), z.int().check(z.minimum(1))], 'must be "all" or a number above 0'),
      ),
      "How many of the last messages. Leave it out for all.",
    ),
  }),
  filter: z.strictObject({
    criteria: described(
      z.union([words, z.array(words).check(z.minLength(1))], "must be a text, or a list of texts"),
      "What to remove, described or quoted.",
    ),
    threshold: described(
      z.optional(z.number().check(z.positive(), z.maximum(1))),
      `How similar a message must be to go: ${FILTER_THRESHOLD} by default.`,
    ),
  }),
};

/** Four tools for an agent's long-term notes in a scope, and two for its working context. */
export function memoryTools(notebook: Notebook, context: WorkingContext): Tool[] {
  return [
    tool({
      name: "add_memory",
      description:
        "Stores a note in long-term memory. Use it for what will matter after this context is gone.",
      input: INPUTS.add,
      async run({ content, metadata }) {
        const { id, status } = await notebook.remember(content, { kind: AGENT_NOTE, metadata });
        return status === "stored" ? `Stored as [${id}].` : `Already stored as [${id}].`;
      },
    }),
    tool({
      name: "update_memory",
      description: "Gives a note that you wrote a new text. The old one stays in its history.",
      input: INPUTS.update,
      async run({ id, content, metadata }) {
        await requireOwnNote(notebook, id);
        const receipt = await notebook.remember(content, { replaces: id, metadata });
        return receipt.status === "stored" ? `Updated. It is now [${receipt.id}].` : "It says that already.";
      },
    }),
    tool({
      name: "delete_memory",
      description: "Takes a note that you wrote out of long-term memory. Set `confirm` to true.",
      input: INPUTS.delete,
      async run({ id }) {
        await requireOwnNote(notebook, id);
        await notebook.retire(id);
        return `Deleted [${id}].`;
      },
    }),
    tool({
      name: "retrieve_memory",
      description:
        "Brings the memories that bear most on a query into your context, less those already in it.",
      input: INPUTS.retrieve,
      async run({ query, limit = RETRIEVED, metadata }) {
        const shown = new Set(context.parts().flatMap(({ line }) => line ?? []));
        const { items } = await notebook.recall(query, { limit: limit + shown.size, metadata });
        const lines = items.map(lineOf).filter((line) => !shown.has(line));
        if (lines.length > 0) return listing(lines.slice(0, limit));
        return items.length > 0 ? "All that was found is in your context already." : "Nothing was found.";
      },
    }),
    tool({
      name: "summarize_context",
      description: "Puts a summary in the place of the messages in your context, or of the last few.",
      input: INPUTS.summarize,
      async run({ span = "all" }) {
        const change = await context.summarise(span === "all" ? undefined : span);
        return change.removed > 0
          ? `Summarised ${describeChange(change)}`
          : "Nothing changed: no summary was shorter.";
      },
    }),
    tool({
      name: "filter_context",
      description:
        "Removes from your context the messages and retrieved memories that are like the criteria.",
      input: INPUTS.filter,
      async run({ criteria, threshold }) {
        const change = await context.filter(criteria, threshold);
        if (change.removed + change.spared > 0) return `Removed ${describeChange(change)}`;
        return `Nothing was that similar. The closest scored ${change.closest.toFixed(2)}.`;
      },
    }),
  ];
}

async function requireOwnNote(notebook: Notebook, id: string): Promise<void> {
  const versions = await notebook.history(id);
  if (versions.some(({ kind }) => kind !== AGENT_NOTE))
    throw new BethinkError(
      "forbidden",
      `[${id}] is not a note that you wrote. Add a note of your own instead.`,
    );
  if (versions.at(-1)?.retiredAt) throw new BethinkError("not_found", `[${id}] has been deleted.`);
}

function describeChange({ removed, spared, tokensSaved }: Change): string {
  const kept = spared > 0 ? ` Kept ${spared} for names or numbers that the question needs.` : "";
  return `${removed}, saving ${tokensSaved} tokens.${kept}`;
}
