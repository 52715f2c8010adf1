/** Formats quotations from memories for a model, and tracks the budget that they use. */

import { APPROVED_PLAN, type Memory, PERSONAL, type Span } from "../../core/memory.ts";
import { publicScope } from "../../core/private-scopes.ts";
import { excerpt } from "../../core/text/phrases.ts";
import { loadTokenCounter, type TokenCounter } from "../../core/text/tokens.ts";
import { titleOf } from "../../core/titles.ts";
import { readNoteRecords } from "../../memory/notes/records.ts";
import { isUser } from "../../recall/speakers.ts";
import type { Database } from "../../store/database.ts";
import type { NoteSource } from "../../store/notes.ts";

/** A longer quotation, as of a pinned document, is cut. */
const LONGEST = 2_000;
const LONGEST_ATTEMPT = 600;

export interface Excerpt {
  memory: Memory;
  span: Span;
  source?: NoteSource;
  outdated?: boolean;
  /** A chat model's short explanation of what the quotation refers to. */
  gloss?: string;
}

export interface Limits {
  characters?: number;
  /** In tokens. */
  budget?: number;
  /** Whether each line gives its memory's id. */
  ids: boolean;
}

export function textOf({ memory, span }: Excerpt): string {
  const text = memory.text.slice(span.start, span.end);
  return memory.kind === "attempt" ? abridge(text) : text;
}

/** Keeps an attempt's task and its first steps, which say what went wrong, and its last steps and outcome. */
function abridge(attempt: string): string {
  const text = attempt.replace(/\s+/g, " ");
  const half = LONGEST_ATTEMPT / 2;
  return text.length <= LONGEST_ATTEMPT
    ? attempt
    : `${text.slice(0, half)} … ${text.slice(-half)}`.toWellFormed();
}

/** Names an excerpt, so that a later call can be told that it has been shown. A whole memory goes by its id. */
export function keyOf({ memory: { id, text }, span: { start, end } }: Excerpt): string {
  return end - start >= text.trim().length ? id : `${id}:${start}-${end}`;
}

/** The spans of a memory that these keys name. */
export function shownSpans(keys: string[], { id, text }: Memory): Span[] {
  return keys
    .filter((key) => key.startsWith(id))
    .map((key) => {
      const [start = 0, end = text.length] = key.slice(id.length).match(/\d+/g)?.map(Number) ?? [];
      return { start, end };
    });
}

export function chronologically(a: Excerpt, b: Excerpt): number {
  const byTime = (field: "at" | "storedAt"): number =>
    Date.parse(a.memory[field]) - Date.parse(b.memory[field]);
  return byTime("at") || byTime("storedAt") || a.span.start - b.span.start;
}

/**
 * Formats an excerpt on one line, so that its text cannot imitate another entry. `ownVoice` omits the user's
 * speaker label.
 */
export function lineOf(
  each: Excerpt,
  { ids, scopes, ownVoice = false }: { ids: boolean; scopes: string[]; ownVoice?: boolean },
): string {
  const { memory, source, outdated, gloss } = each;
  const isAside = publicScope(memory.scope) === PERSONAL && publicScope(scopes[0]) !== PERSONAL;
  const states = [isAside && PERSONAL, source === "pasted" && "pasted", outdated && "outdated"].filter(
    Boolean,
  );
  const label = [ids ? `${memory.at.slice(0, 10)} ${memory.id}` : memory.at.slice(0, 10), ...states].join(
    ", ",
  );
  const speaker = speakerLabel(each, ownVoice);
  const quote = `${speaker ? `${speaker}: ` : ""}${excerpt(textOf(each), LONGEST)}${gloss ? ` (gloss: ${gloss})` : ""}`;
  return `[${label}] ${quote.replace(/[\s\u0085]+/g, " ").trim()}`;
}

/** What an agent stored is never shown as the user's, whatever speaker it was given. */
function speakerLabel({ memory, source }: Excerpt, ownVoice: boolean): string | null {
  const { speaker, kind } = memory;
  if (source === "assistant" && (speaker === null || isUser(speaker))) return source;
  if (kind === APPROVED_PLAN && isUser(speaker)) return "approved plan";
  if (ownVoice && isUser(speaker)) return null;
  const title = titleOf(memory);
  if (title) return `${kind} ${JSON.stringify(title)}`;
  return speaker ?? (/^(?:note|message)$/.test(kind) ? null : kind);
}

/** Gives each excerpt the gloss of a note that it holds, where there is one. */
export async function addGlosses(database: Database, excerpts: Excerpt[]): Promise<void> {
  await database.read(async ({ records }) => {
    for (const scope of new Set(excerpts.map(({ memory }) => memory.scope))) {
      const own = excerpts.filter(({ memory }) => memory.scope === scope);
      const glosses = await readNoteRecords(
        records,
        scope,
        "note-glosses",
        own.map(({ memory }) => memory.id),
      );
      for (const each of own) {
        each.gloss = Object.entries(glosses.get(each.memory.id) ?? {}).find(([quote]) =>
          textOf(each).includes(quote),
        )?.[1];
      }
    }
  });
}

/** Tracks the characters and tokens that remain under some limits. */
export class TextBudget {
  #characters: number;
  #tokens: number;
  readonly #count: TokenCounter;

  private constructor(characters: number, tokens: number, count: TokenCounter) {
    this.#characters = characters;
    this.#tokens = tokens;
    this.#count = count;
  }

  /** The tokenizer is slow to load, so it is used only for a budget in tokens. */
  static async within({ characters = Infinity, budget }: Omit<Limits, "ids">): Promise<TextBudget> {
    return new TextBudget(
      characters,
      budget ?? Infinity,
      budget === undefined ? () => 0 : await loadTokenCounter(),
    );
  }

  get characters(): number {
    return this.#characters;
  }

  /** Leaves no more than this many characters. */
  narrow(characters: number): void {
    this.#characters = Math.min(this.#characters, characters);
  }

  /** Deducts these lines from the budget and returns true if they all fit. Otherwise deducts nothing. */
  take(lines: string[]): boolean {
    const text = lines.map((line) => `${line}\n`).join("");
    const tokens = text.length <= this.#characters ? this.#count(text) : 0;
    if (text.length > this.#characters || tokens > this.#tokens) return false;
    this.#characters -= text.length;
    this.#tokens -= tokens;
    return true;
  }
}
