import { type Call, type InputOf, lazy } from "../../operations/operation.ts";
import type { Note } from "./notes.ts";
import type * as notes from "./operations/notes.ts";

const load = (): Promise<typeof notes> => import("./operations/notes.ts");

/** `quote` picks one note of a memory by some of its words. */
type Which = { quote?: string };

/** The statements in one scope that will matter later. A change resolves to the memory's notes as they then are. */
export class Notes {
  readonly #scope: string;
  readonly #call: Call;

  constructor(scope: string, call: Call) {
    this.#scope = scope;
    this.#call = call;
  }

  /** Lists the notes that may enter a brief, best first. */
  list(options: Omit<InputOf<typeof notes.listNotes>, "scope"> = {}): Promise<Note[]> {
    return this.#call(lazy(load(), "listNotes"), { ...options, scope: this.#scope });
  }

  /** The current notes as a section for AGENTS.md. */
  async markdown(): Promise<string> {
    return (await this.#call(lazy(load(), "notesMarkdown"), { scope: this.#scope })).markdown;
  }

  /** Puts a note in every brief, whoever's words it holds. */
  keep(id: string, which: Which = {}): Promise<Note[]> {
    return this.#call(lazy(load(), "keepNote"), { ...which, id, scope: this.#scope });
  }

  /** Keeps a note out of every brief. */
  drop(id: string, which: Which = {}): Promise<Note[]> {
    return this.#call(lazy(load(), "dropNote"), { ...which, id, scope: this.#scope });
  }

  /** Marks a note as outdated by the later memory `by`. */
  link(id: string, by: string, which: Which = {}): Promise<Note[]> {
    return this.#call(lazy(load(), "linkNote"), { ...which, id, by, scope: this.#scope });
  }

  /** Makes an outdated note current again. */
  unlink(id: string, which: Which = {}): Promise<Note[]> {
    return this.#call(lazy(load(), "unlinkNote"), { ...which, id, scope: this.#scope });
  }
}
