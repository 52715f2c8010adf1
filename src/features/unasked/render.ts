import type { Wrap } from "../../display/terminal.ts";
import { INDENT, paint } from "../../display/terminal.ts";
import { renderOutdating } from "../memories/render.ts";
import type { Note } from "./notes.ts";

/** Notes from the scope `home` are shown without their scope. */
export function renderNotes(notes: Note[], wrap: Wrap, home: string): string {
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

export function noNotesIn(scopes: string[]): string {
  return `There are no notes in ${scopes.join(" or ")}. They are found in what you say.`;
}
