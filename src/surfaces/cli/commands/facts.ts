import type { Command } from "commander";
import { counted, grouped } from "../../../core/text/phrases.ts";
import type { Consolidated } from "../../../features/consolidate/consolidate.ts";
import type { Fact, Relation } from "../../../features/consolidate/facts.ts";
import { addRunOptions, type ModelFlags, withRoles } from "../model-options.ts";
import { examples, itemCount, nonEmpty, time } from "../options.ts";
import { notify, paint, type Wrap } from "../terminal.ts";
import { withRun } from "../with-run.ts";
import { withStore } from "../with-store.ts";

const NOTHING =
  "There are no such facts. `bethink consolidate --model …` draws them, and `bethink recall` searches all.";

export function addFacts(program: Command): void {
  addRunOptions(
    program
      .command("consolidate")
      .description("have a chat model draw facts and choose notes from what is new"),
  )
    .addHelpText("after", examples("bethink consolidate --model ollama/llama3.2"))
    .action(consolidate);
  program
    .command("profile")
    .description("the current facts on a person or project")
    .argument("[name...]", 'its whole name, or "user" (default: everything)')
    .option("-n, --limit <count>", "at most this many (default: 50)", itemCount)
    .option("--as-of <time>", "as things stood then", time)
    .option("--history", "with the facts that were superseded, and why")
    .addHelpText("after", examples("bethink profile Ana", "bethink profile Ana --as-of 2026-03"))
    .action(profile);
  program
    .command("related")
    .description("who and what is tied to a person or project")
    .argument("<name...>", "its whole name")
    .option("-n, --limit <count>", "at most this many (default: 50)", itemCount)
    .action(related);
  program
    .command("reinstate")
    .description("make a superseded fact current again")
    .argument("<id>", "the fact, as profile --history shows it", nonEmpty)
    .action(reinstate);
}

function consolidate(flags: ModelFlags, command: Command): Promise<void> {
  return withRun(command, { ifMissing: "fail" }, async ({ store, scopes, watch, print }) =>
    print(await store.scope(scopes().scope).facts.consolidate(withRoles(flags), watch), renderConsolidated),
  );
}

function profile(words: string[], flags: object, command: Command): Promise<void> {
  return withStore(command, { ifMissing: "empty" }, async ({ store, scopes, print }) => {
    const facts = await store.scope(scopes().scope).facts.profile(words.join(" ") || undefined, flags);
    await print(facts, renderFacts);
    if (facts.length === 0) notify(NOTHING);
  });
}

function related(words: string[], flags: object, command: Command): Promise<void> {
  return withStore(command, { ifMissing: "empty" }, async ({ store, scopes, print }) => {
    const relations = await store.scope(scopes().scope).facts.related(words.join(" "), flags);
    await print(relations, renderRelations);
    if (relations.length === 0) notify(NOTHING);
  });
}

function reinstate(id: string, _flags: object, command: Command): Promise<void> {
  return withStore(command, { ifMissing: "fail" }, async ({ store, scopes, print }) =>
    print(
      await store.scope(scopes().scope).facts.reinstate(id),
      (fact) => `Fact ${fact.id} is current again.`,
    ),
  );
}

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

function renderFacts(facts: Fact[], wrap: Wrap): string {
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

function renderRelations(relations: Relation[], wrap: Wrap): string {
  return relations
    .map(
      ({ entity, facts }) =>
        `${paint("bold", entity)}  ${paint("dim", counted(facts.length, "fact"))}\n${wrap(facts[0].text, 4)}`,
    )
    .join("\n");
}
