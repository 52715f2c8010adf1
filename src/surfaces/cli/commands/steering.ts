import { Argument, type Command } from "commander";
import type { Scope } from "../../../app/scope.ts";
import { inScopeOfId } from "../../../operations/in-scopes.ts";
import { examples, nonEmpty, time } from "../options.ts";
import type { Render } from "../terminal.ts";
import { withStore } from "../with-store.ts";

export function addSteering(program: Command): void {
  program
    .command("rate")
    .description("shift a memory's rank up or down")
    .argument("<id>", "the memory", nonEmpty)
    .addArgument(new Argument("<direction>").choices(["up", "down"]))
    .action(rate);

  addCollection(program, "rules", "make recall boost or hide some memories")
    .addArgument(new Argument("<effect>").choices(["boost", "hide"]))
    .option("--words <words>", "those that hold all these words", nonEmpty)
    .option("--speaker <name>", "those said by this speaker", nonEmpty)
    .option("--thread <name>", "those in this thread", nonEmpty)
    .option("--kind <kind>", "those of this kind", nonEmpty)
    .option("--tag <tag>", "those with this tag", nonEmpty)
    .addHelpText(
      "after",
      examples("bethink rules add boost --kind decision", 'bethink rules add hide --words "old stack"'),
    )
    .action((effect, flags, command) =>
      inScope(command, ({ rules }) => rules.add({ effect, ...flags }), renderKept),
    );

  addCollection(program, "reminders", "have recall bring something up, on a topic or at a time")
    .argument("<text>", "what to be reminded of", nonEmpty)
    .option("--topic <words>", "when a query holds these words", nonEmpty)
    .option("--at <time>", "from this time on", time)
    .addHelpText("after", examples('bethink reminders add "Bump the schema version" --topic migration'))
    .action((text, flags, command) =>
      inScope(command, ({ reminders }) => reminders.add({ text, ...flags }), renderKept),
    );
}

/** Adds a group with its `list` and `remove`, and gives its `add`. */
function addCollection(program: Command, name: "rules" | "reminders", description: string): Command {
  const group = program.command(name).description(description);
  group
    .command("list", { isDefault: true })
    .description(`list the ${name}`)
    .action((_flags, command) =>
      inScope<{ id: string }[]>(
        command,
        (scope) => scope[name].list(),
        (all) => all.map(renderKept).join("\n") || `There are no ${name}.`,
      ),
    );
  group
    .command("remove")
    .description("remove one")
    .argument("<id>", "its id", nonEmpty)
    .action((id, _flags, command) =>
      inScope(
        command,
        (scope) => scope[name].remove(id),
        (removed) => `Removed ${removed.id}.`,
      ),
    );
  return group.command("add").description("add one");
}

function rate(id: string, direction: string, _flags: object, command: Command): Promise<void> {
  return withStore(command, { ifMissing: "fail" }, async ({ store, scopes, print }) => {
    const rated = await inScopeOfId(scopes(), (scope) => store.scope(scope).rate(id, direction === "up"));
    await print(rated, ({ rating }) => `Its rating is now ${rating}.`);
  });
}

function inScope<Result>(
  command: Command,
  work: (scope: Scope) => Promise<Result>,
  render: Render<Result>,
): Promise<void> {
  const ifMissing = command.name() === "add" ? "create" : "empty";
  return withStore(command, { ifMissing }, async ({ store, scopes, print }) =>
    print(await work(store.scope(scopes().scope)), render),
  );
}

function renderKept({ id, ...fields }: { id: string }): string {
  return [id, ...Object.entries(fields).map(([field, value]) => `${field}: ${value}`)].join("  ");
}
