import * as z from "zod/mini";
import { BethinkError } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { publicScope } from "../../core/private-scopes.ts";
import { counted } from "../../core/text/phrases.ts";
import { count } from "../../features/memories/operations/read.ts";
import type { Target } from "../../memory/forget.ts";
import { HEADINGS, Interrupted, UsageError } from "../../operations/command.ts";
import { filterOf, filters, name, optional, scope } from "../../operations/fields.ts";
import { operation } from "../../operations/operation.ts";
import type { ForgetReceipt } from "./receipt.ts";
import { renderErasure } from "./render.ts";

const { thread, speaker, since, until, kind } = filters;
const conditions = {
  thread,
  speaker,
  since,
  until,
  kind,
  expired: optional(z.literal(true), "Only the memories that have expired."),
};

const input = z.strictObject({
  scope,
  id: optional(name, "One memory to erase."),
  ids: optional(z.array(name).check(z.maxLength(LIMITS.ids)), "Several memories of one scope to erase."),
  all: optional(z.literal(true), "Erase all that the scope holds."),
  ...conditions,
  dryRun: optional(z.boolean(), "List what would be erased, and erase nothing."),
});

const ONE_TARGET = `give exactly one of: ids, all, or conditions (${Object.keys(conditions).join(", ")})`;

function countTargets(given: Record<string, unknown>): number {
  const isGiven = (field: string): boolean => given[field] !== undefined;
  return ["id", "ids", "all"].filter(isGiven).length + Number(Object.keys(conditions).some(isGiven));
}

/** Conditions are met by any version in any state, except that only a current version counts as expired. */
function chooseTarget(given: z.output<typeof input>): Target {
  const { id, ids = id === undefined ? undefined : [id], all, expired } = given;
  if (countTargets(given) !== 1) throw new BethinkError("invalid", `forget: ${ONE_TARGET}.`);
  if (all) return { all };
  return ids ? { ids } : { filter: { ...filterOf(given), everyVersion: !expired } };
}

export const forget = operation({
  name: "forget",
  description:
    "Erases memories for good: every version, all that was derived from them, their index entries and their " +
    "bytes in the store's files. Name them by id, or by conditions that must all hold. Wiki sentences that " +
    "rested only on them are withdrawn, and the receipt says what remains.",
  input,
  access: "write",
  async handle(given, context): Promise<ForgetReceipt> {
    const target = chooseTarget(given);
    const { forgetEverywhere } = await import("./forget.ts");
    return forgetEverywhere(context, { scope: given.scope, target, dryRun: given.dryRun });
  },
  command: {
    usage: "forget [ids...]",
    summary: "erase memories for good, down to their bytes on disk",
    heading: HEADINGS.change,
    examples: [
      "bethink forget 3f9c2a7b1d4e8f60",
      "bethink forget --speaker Ana --since 2026-05-01 --until 2026-05-08 --dry-run",
      "bethink forget --expired",
      "bethink forget --all --scope users/ana --yes",
    ],
    fields: { yes: optional(z.boolean(), "Do not ask before erasing by conditions, or all.") },
    flags: { id: false, yes: "-y, --yes" },
    store: "fail",
    anyScope: true,
    prepare(given) {
      if (countTargets(given) !== 1) throw new UsageError(ONE_TARGET);
      if (!given.ids && !given.yes && !given.dryRun && !process.stdin.isTTY)
        throw new UsageError(
          "this asks before it erases, and there is no terminal. Add --yes, or --dry-run.",
        );
      return given;
    },
    async run(given, { call, callOwn, confirm, notify, proceed, scopes, show }) {
      const { scope, ids, all, yes, dryRun } = given;
      if (ids) return proceed(given);
      if (!yes && !dryRun) {
        const what = all
          ? `all of ${scope} (${counted(await call(count, { scope }), "current memory", "current memories")})`
          : `${counted((await callOwn({ ...given, dryRun: true })).versions, "version")} in ${scope}`;
        if (!(await confirm(`Erase ${what} for good?`))) throw new Interrupted("Nothing was erased.");
      }
      // Unlike `proceed`, this never tries another scope.
      await show(await callOwn(given));
      const own = scopes().also.find((other) => publicScope(other) === scope);
      if (own && (await call(count, { scope: own })) > 0)
        notify("Your conversations are in your private part of this scope. Add --private to erase there.");
      return undefined;
    },
  },
  print: (receipt, wrap, { input }) => renderErasure(receipt, wrap, input.scope),
});
