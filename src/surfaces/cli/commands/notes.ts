import type { Command } from "commander";
import { renderOutdating } from "../../../features/memories/render.ts";
import type { Notes } from "../../../features/unasked/facade.ts";
import type { Note } from "../../../features/unasked/notes.ts";
import { inScopeOfId } from "../../../operations/in-scopes.ts";
import { examples, itemCount, nonEmpty } from "../options.ts";
import { notify, paint, type Wrap } from "../terminal.ts";
import { withStore } from "../with-store.ts";

const INDENT = 4;

interface ListFlags {
  limit?: number;
  all?: boolean;
  markdown?: boolean;
}

export function addNotes(program: Command): void {
  const group = program
    .command("notes")
    .description("the rules, preferences and decisions that a model is told at the start")
    .addHelpText(
      "after",
      examples(
        "bethink notes",
        "bethink notes drop 3f9c2a7be01d4c55",
        "bethink notes --markdown >> AGENTS.md",
      ),
    );
  group
    .command("list", { isDefault: true })
    .description("list them, best first")
    .option("-n, --limit <count>", "at most this many of each scope (default: 50)", itemCount)
    .option("--all", "also the outdated, the dropped, and those in others' words")
    .option("--markdown", "print this project's as a section for AGENTS.md")
    .action(list);
  group.command("brief").description("print what a coding agent is told at the start").action(brief);
  const onNote = (name: string, description: string): Command =>
    group
      .command(name)
      .description(description)
      .argument("<id>", "the memory that holds it", nonEmpty)
      .option("--quote <words>", "some of its words, if the memory has several notes or none", nonEmpty);
  onNote("keep", "put a note in every brief").action((id, flags, command) =>
    change(command, (notes) => notes.keep(id, flags)),
  );
  onNote("drop", "keep a note out of every brief").action((id, flags, command) =>
    change(command, (notes) => notes.drop(id, flags)),
  );
  onNote("link", "mark a note as outdated by a later memory")
    .argument("<by>", "the later memory", nonEmpty)
    .action((id, by, flags, command) => change(command, (notes) => notes.link(id, by, flags)));
  onNote("unlink", "make an outdated note current again").action((id, flags, command) =>
    change(command, (notes) => notes.unlink(id, flags)),
  );
}

function list({ markdown, ...flags }: ListFlags, command: Command): Promise<void> {
  return withStore(command, { ifMissing: "empty" }, async ({ store, scopes, print }) => {
    const { scope, also } = scopes();
    if (markdown) {
      const section = await store.scope(scope).notes.markdown();
      await print(section, (text) => text.trimEnd());
      if (section === "") notify(`There are no notes in ${scope}.`);
      return;
    }
    const notes: Note[] = [];
    for (const each of [scope, ...also]) notes.push(...(await store.scope(each).notes.list(flags)));
    await print(notes, (shown, wrap) => renderNotes(shown, wrap, scope));
    if (notes.length === 0)
      notify(`There are no notes in ${[scope, ...also].join(" or ")}. They are found in what you say.`);
  });
}

function brief(_flags: object, command: Command): Promise<void> {
  return withStore(command, { ifMissing: "empty" }, async ({ store, scopes, print }) => {
    const { scope, also } = scopes();
    const made = await store.scope(scope).brief({ also });
    await print(made, ({ text }) => text);
    if (made.text === "") notify(`There are no notes in ${[scope, ...also].join(" or ")}.`);
  });
}

function change(command: Command, act: (notes: Notes) => Promise<Note[]>): Promise<void> {
  return withStore(command, { ifMissing: "fail" }, async ({ store, scopes, print }) => {
    const notes = await inScopeOfId(scopes(), (scope) => act(store.scope(scope).notes));
    await print(
      notes,
      (shown, wrap) =>
        renderNotes(shown, wrap, scopes().scope) || "That memory has no note, and will get none.",
    );
  });
}

/** `home` is the scope that goes without saying. */
function renderNotes(notes: Note[], wrap: Wrap, home: string): string {
  return notes
    .map((note) => {
      const { id, at, text, gloss, scope, status, source, speaker } = note;
      const whose = source === "other" ? (speaker ?? "imported") : source !== "user" && source;
      const details = [whose, status !== "found" && status, scope !== home && `from ${scope}`].filter(
        Boolean,
      );
      return [
        [paint("cyan", id), at.slice(0, 10), ...details.map((detail) => paint("dim", String(detail)))]
          .join("  ")
          .replaceAll("\n", " "),
        wrap(gloss ? `${text} (gloss: ${gloss})` : text, INDENT),
        ...renderOutdating(note, wrap),
      ].join("\n");
    })
    .join("\n");
}
