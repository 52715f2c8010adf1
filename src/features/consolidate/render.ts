import { counted, grouped } from "../../core/text/phrases.ts";
import { AS_DATA, entry } from "../../display/replies.ts";
import type { Wrap } from "../../display/terminal.ts";
import { paint } from "../../display/terminal.ts";
import type { Reply } from "../../operations/tool.ts";
import type { Consolidated } from "./consolidate.ts";
import type { Fact, Relation } from "./facts.ts";

export function renderConsolidated({
  read,
  facts,
  rejected,
  superseded,
  notes,
  outdated,
  notices,
}: Consolidated): string {
  const outcome = `Read ${counted(read, "memory", "memories")} and drew ${counted(facts, "fact")}; ${grouped(rejected)} unsupported and left out, ${grouped(superseded)} superseded.`;
  const chosen = notes > 0 ? [`Chose ${counted(notes, "note")}, which outdate ${grouped(outdated)}.`] : [];
  return [outcome, ...chosen, ...notices].join("\n");
}

export function renderFacts(facts: Fact[], wrap: Wrap): string {
  return facts
    .map(({ id, at, text, sources, superseded }) => {
      const notes = [
        `${id}, from ${sources.join(", ")}`,
        superseded && `superseded by ${superseded.by}: ${superseded.reason}`,
      ];
      return `${wrap(`${at.slice(0, 10)}  ${text}`)}\n${paint("dim", wrap(notes.filter(Boolean).join("\n"), 12))}`;
    })
    .join("\n");
}

export function renderRelations(relations: Relation[], wrap: Wrap): string {
  return relations
    .map(
      ({ entity, facts }) =>
        `${paint("bold", entity)}  ${paint("dim", counted(facts.length, "fact"))}\n${wrap(facts[0].text, 4)}`,
    )
    .join("\n");
}

export function factsReply(facts: Fact[]): Reply {
  if (facts.length === 0) return ["There are no such facts. recall searches all that was said."];
  const entries = facts.map(({ id, at, text, sources, superseded }) =>
    entry(
      [id, at.slice(0, 10), `from ${sources.join(" ")}`, superseded && `superseded by ${superseded.by}`],
      null,
      text,
    ),
  );
  return [AS_DATA, ...entries];
}

export function noticesIfEmpty(found: unknown[]): string[] {
  const advice = "`bethink consolidate --model …` draws them, and `bethink recall` searches all.";
  return found.length === 0 ? [`There are no such facts. ${advice}`] : [];
}
