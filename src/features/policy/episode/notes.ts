import { BethinkError } from "../../../core/errors.ts";
import type { TokenCounter } from "../../../core/text/tokens.ts";
import type { Notebook } from "../../agent/memory-tools.ts";
import { tokensOf } from "./statement.ts";

/** Ranking depends on the time, so every episode uses this fixed one. */
export const NOW = "2026-01-01T00:00:00Z";

export interface PolicyNote {
  id: string;
  text: string;
  tokens: number;
}

type Options<Method extends "remember" | "recall"> = Parameters<Notebook[Method]>[1];

/** A scope of a real store. */
export interface NoteScope extends Notebook {
  remember(text: string, options: Options<"remember"> & { at?: string }): ReturnType<Notebook["remember"]>;
  recall(query: string, options: Options<"recall"> & { now?: string }): ReturnType<Notebook["recall"]>;
}

/**
 * One rollout's scope, held to its budget. Notes are numbered from 1 in place of their random ids, so that
 * the same choices always make the same prompts and the same reward.
 */
export class Notes implements Notebook {
  readonly #scope: NoteScope;
  readonly #room: number;
  readonly #count: TokenCounter;
  readonly #storedIds: string[] = [];
  /** By the id in the store. */
  readonly #held = new Map<string, PolicyNote>();

  constructor(scope: NoteScope, room: number, count: TokenCounter) {
    this.#scope = scope;
    this.#room = room;
    this.#count = count;
  }

  all(): PolicyNote[] {
    return [...this.#held.values()];
  }

  async remember(text: string, options: Options<"remember">): ReturnType<Notebook["remember"]> {
    const replaces = options.replaces === undefined ? undefined : this.#storedId(options.replaces);
    const others = this.all().filter(({ id }) => id !== options.replaces);
    const tokens = this.#count(text);
    const free = this.#room - tokensOf(others);
    if (tokens > free) {
      const problem = `The note takes ${tokens} tokens, and ${free} are free.`;
      throw new BethinkError("conflict", `${problem} Shorten it, or delete a note first.`);
    }
    const { id: stored, status } = await this.#scope.remember(text, { ...options, replaces, at: NOW });
    if (replaces !== undefined) this.#held.delete(replaces);
    if (!this.#storedIds.includes(stored)) this.#storedIds.push(stored);
    const id = String(this.#storedIds.indexOf(stored) + 1);
    this.#held.set(stored, { id, text, tokens });
    return { id, status };
  }

  async recall(query: string, options: Options<"recall">): Promise<{ items: PolicyNote[] }> {
    const { items } = await this.#scope.recall(query, { ...options, now: NOW });
    return { items: [...new Set(items.flatMap(({ id }) => this.#held.get(id) ?? []))] };
  }

  async history(id: string): ReturnType<Notebook["history"]> {
    return this.#scope.history(this.#storedId(id));
  }

  async retire(id: string): Promise<void> {
    const stored = this.#storedId(id);
    await this.#scope.retire(stored);
    this.#held.delete(stored);
  }

  #storedId(id: string): string {
    for (const [stored, note] of this.#held) if (note.id === id) return stored;
    throw new BethinkError("not_found", `There is no note [${id}].`);
  }
}
