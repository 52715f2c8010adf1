import { counted } from "../../core/text/phrases.ts";
import type { Wrap } from "../../display/terminal.ts";
import { INDENT, paint } from "../../display/terminal.ts";
import { formatMinute } from "../../display/wording.ts";
import { renderOutdating } from "../memories/render.ts";
import type { LogEntry, Occasion } from "./handovers.ts";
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

const OCCASION_WORDS: Record<Occasion, string> = {
  start: "at the start",
  compaction: "after a compaction",
  prompt: "with a prompt",
  subagent: "to a subagent",
};

export function renderLog(entries: LogEntry[], wrap: Wrap): string {
  return entries
    .map(({ at, client, occasion, tokens, prompt, items }) => {
      const heading = `${formatMinute(at)}  ${client}, ${OCCASION_WORDS[occasion]}, about ${counted(tokens, "token")}`;
      const lines = items.map(({ id, reason, relevance, preview }) => {
        const why = relevance === undefined ? reason : `relevance ${relevance.toFixed(2)}`;
        const text = preview ?? (reason === "reminder" ? "" : "(forgotten)");
        return `${paint("cyan", id)}  ${paint("dim", why)}\n${wrap(text, INDENT)}`.trimEnd();
      });
      return [paint("bold", heading), ...(prompt ? [wrap(`Prompt: ${prompt}`)] : []), ...lines].join("\n");
    })
    .join("\n\n");
}
