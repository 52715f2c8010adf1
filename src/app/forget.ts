import * as z from "zod/mini";
import { BethinkError } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { counted } from "../core/text/phrases.ts";
import { count } from "../features/memories/operations/read.ts";
import { HEADINGS, Interrupted, UsageError } from "../operations/command.ts";
import { name, optional, scope } from "../operations/fields.ts";
import { operation } from "../operations/operation.ts";
import { HookFiles } from "../services/hook-files.ts";
import { forgetWithWiki } from "./forget-with-wiki.ts";
import { renderErasure } from "./render-erasure.ts";

export const forget = operation({
  name: "forget",
  description:
    "Erases memories for good: every version, all that was derived from them, their index entries and their " +
    "bytes in the store's files. Wiki sentences that rested only on them are withdrawn, and the receipt says what remains.",
  input: z.strictObject({
    scope,
    id: optional(name, "One memory to erase."),
    ids: optional(z.array(name).check(z.maxLength(LIMITS.ids)), "Several memories of one scope to erase."),
    all: optional(z.literal(true), "Erase all that the scope holds."),
  }),
  access: "write",
  async handle({ scope, id, ids, all }, context) {
    if ([id, ids, all].filter((target) => target !== undefined).length !== 1) {
      throw new BethinkError("invalid", "forget: give exactly one of id, ids and all.");
    }
    const { forget, forgetAll } = await import("../memory/forget.ts");
    const target = { scope, ids: id === undefined ? (ids ?? []) : [id], all: all ?? false };
    new HookFiles(context.services.config.store).forget(scope, target.all);
    return forgetWithWiki(context, target, () =>
      all ? forgetAll(context.services, scope) : forget(context.services, scope, target.ids),
    );
  },
  command: {
    usage: "forget [ids...]",
    summary: "erase memories for good, down to their bytes on disk",
    heading: HEADINGS.change,
    examples: ["bethink forget 3f9c2a7b1d4e8f60", "bethink forget --all --scope users/ana --yes"],
    fields: { yes: optional(z.boolean(), "Do not ask before --all.") },
    flags: { id: false, yes: "-y, --yes" },
    store: "fail",
    anyScope: true,
    prepare(given) {
      if (!given.all === !given.ids) throw new UsageError("give either ids or --all");
      if (given.all && !given.yes && !process.stdin.isTTY)
        throw new UsageError("--all cannot ask with no terminal. Add --yes.");
      return given;
    },
    async run(input, { call, callOwn, confirm, proceed, show }) {
      const { scope, all, yes } = input;
      if (!all) return proceed(input);
      if (!yes) {
        const memories = counted(await call(count, { scope }), "current memory", "current memories");
        if (!(await confirm(`Erase all of ${scope} (${memories}) for good?`)))
          throw new Interrupted("Nothing was erased.");
      }
      // Unlike `proceed`, this never tries another scope.
      return show(await callOwn(input));
    },
  },
  print: renderErasure,
});
