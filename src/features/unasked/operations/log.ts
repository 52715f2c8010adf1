/** The operations by which a user sees what an agent was handed, and stops what should not have been. */
import * as z from "zod/mini";
import { HEADINGS } from "../../../operations/command.ts";
import { count, id, name, optional, scope } from "../../../operations/fields.ts";
import { operation } from "../../../operations/operation.ts";
import { loadConfig } from "../../../services/config.ts";
import { hookScopes } from "../../../services/default-scope.ts";
import { recall } from "../../memories/operations/read.ts";
import { retire, unretire } from "../../memories/operations/write.ts";
import { listHandovers } from "../handovers.ts";
import { renderLog } from "../render.ts";
import { setDismissed } from "../withheld.ts";

const DEFAULT_LIMIT = 10;

export const log = operation({
  name: "log",
  description:
    "Lists what the hooks handed to an agent, newest first: when, why, and at what cost in tokens.",
  input: z.strictObject({
    scope,
    also: recall.input.shape.also,
    thread: optional(name, "Only what was handed to this conversation."),
    limit: optional(count, `At most this many entries: ${DEFAULT_LIMIT} by default.`),
  }),
  access: "read",
  handle: ({ scope, also = [], thread, limit = DEFAULT_LIMIT }, { services }) =>
    listHandovers(services.database, [scope, ...also], { thread, limit }),
  command: {
    usage: "log",
    summary: "list what was handed to the agent, when, why and at what cost",
    heading: HEADINGS.agents,
    store: "empty",
    run(input, { proceed, flags, chosenScope }) {
      if (chosenScope !== undefined) return proceed(input);
      // Hooks write to a folder's scope outside a repository, and to a private one on a shared store.
      const { scope } = hookScopes(loadConfig({ store: flags.store }), process.cwd());
      const also = [input.scope, ...(input.also ?? [])].filter((other) => other !== scope);
      return proceed({ ...input, scope, also });
    },
  },
  print: renderLog,
  notices: (entries) => [
    entries.length === 0
      ? "The hooks have handed over nothing here."
      : "`bethink dismiss ID` stops a memory from being handed over, and with --wrong from being recalled too.",
  ],
});

export const dismiss = operation({
  name: "dismiss",
  description:
    "Marks a memory as unwanted, so that it is never handed to a model unasked, or as wrong, which retires it.",
  input: z.strictObject({
    scope,
    id,
    wrong: optional(z.boolean(), "Hide it from recall too."),
    undo: optional(z.boolean(), "Bring it back, whether it was unwanted or wrong."),
  }),
  access: "write",
  async handle({ wrong, undo, ...memory }, context) {
    if (undo) await unretire.handle(memory, context);
    else if (wrong) return retire.handle(memory, context);
    return setDismissed(context.services.database, memory, !undo);
  },
  command: {
    usage: "dismiss <id>",
    summary: "mark a memory that was handed over as unwanted or wrong",
    heading: HEADINGS.agents,
    examples: ["bethink dismiss 3f9c2a7be01d4c55", "bethink dismiss 3f9c2a7be01d4c55 --wrong"],
    store: "fail",
    anyScope: true,
  },
  print({ id }, _wrap, { input: { wrong, undo } }) {
    if (undo) return `${id} may be handed over again.`;
    return `${id} will not be ${wrong ? "recalled or handed over" : "handed over unasked"}, to anyone who uses its scope. Add --undo to reverse that.`;
  },
});
