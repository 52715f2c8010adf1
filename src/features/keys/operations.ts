import * as z from "zod/mini";
import { BethinkError } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { type Caller, covers, LEVELS, narrowReach, reaches } from "../../operations/caller.ts";
import type { CommandGroup } from "../../operations/command.ts";
import { HEADINGS } from "../../operations/command.ts";
import { count, name, optional } from "../../operations/fields.ts";
import { operation } from "../../operations/operation.ts";
import { STORE_SCOPE } from "../../runs/run.ts";
import { allKeys, type Key, type NewKey, newKey, revoke, saveKey } from "./keys.ts";
import { describeReach, renderKeys } from "./render.ts";

const DEFAULT_PAGE = 100;

const names = z.array(name).check(z.maxLength(LIMITS.scopes));

export const keysGroup: CommandGroup = {
  usage: "keys",
  summary: "make, list and revoke the server's keys",
  heading: HEADINGS.teams,
  examples: [
    "bethink keys create chat-app --access write --prefix users/",
    "bethink keys create ana --scope users/ana",
    "bethink keys revoke 3f9c2a7b1d04e6a8",
  ],
};

export const createKey = operation({
  name: "keys-create",
  description:
    "Makes a key for the server, bound to scopes that you reach yourself. Its secret is given once.",
  input: z.strictObject({
    name: name.check(z.describe("Who or what it is for.")),
    access: optional(z.enum(LEVELS), "read by default. admin also manages the keys of its scopes."),
    scopes: optional(names, "The scopes that it reaches."),
    prefixes: optional(names, 'It reaches every scope that begins with one of these, such as "users/".'),
    all: optional(z.literal(true), "It reaches the whole store."),
  }),
  access: "admin",
  withinReach: true,
  handle({ name, access = "read", scopes = [], prefixes = [], all }, { services, caller }): Promise<NewKey> {
    if (Boolean(all) === scopes.length + prefixes.length > 0) {
      throw new BethinkError("invalid", "keys-create: give scopes or prefixes, or else all.");
    }
    const grant = { name, access, scopes, prefixes: all ? [""] : prefixes };
    if (!covers(caller, grant))
      throw new BethinkError("forbidden", "A key cannot reach more than its maker.");
    return services.database.write([STORE_SCOPE], ({ records }) => saveKey(records, newKey(grant)));
  },
  command: {
    usage: "keys create <name>",
    summary: "make a key for --scope, --prefix or --all, and print its secret once",
    flags: {
      scopes: { spelling: "--also <scope>", description: "one more scope" },
      prefixes: "--prefix <prefix>",
    },
    store: "create",
    // Only the flag counts: a default scope must not slip into a key.
    prepare: (given, { flags: { scope } }) => ({
      ...given,
      scopes: [...(scope ? [scope] : []), ...(given.scopes ?? [])],
    }),
  },
  print: ({ key }) => key,
  notices: (made) => [
    `Made key ${made.id}, with ${made.access} access to ${describeReach(made)}. It cannot be shown again.`,
  ],
});

export const listKeys = operation({
  name: "keys-list",
  description: "Lists the keys that reach no further than you do, without their secrets.",
  input: z.strictObject({}),
  access: "admin",
  withinReach: true,
  handle: async (_input, { services, caller }): Promise<Key[]> =>
    (await services.database.read(({ records }) => allKeys(records))).filter((key) => covers(caller, key)),
  command: { usage: "keys list", summary: "list the keys", isDefault: true, store: "empty" },
  print: renderKeys,
});

export const revokeKey = operation({
  name: "keys-revoke",
  description: "Revokes a key. Every server refuses it from its next request on.",
  input: z.strictObject({ id: name.check(z.describe("The id of the key.")) }),
  access: "admin",
  withinReach: true,
  async handle({ id }, { services, caller }): Promise<Key> {
    const revoked = await services.database.write([STORE_SCOPE], ({ records }) =>
      revoke(records, id, (key) => covers(caller, key)),
    );
    if (revoked) return revoked;
    throw new BethinkError("not_found", `There is no key ${JSON.stringify(id)}.`);
  },
  command: { usage: "keys revoke <id>", summary: "revoke a key", store: "fail" },
  print: ({ id, name }) => `Revoked ${id} (${name}).`,
});

export const whoami = operation({
  name: "whoami",
  description: "Gives your access level, and the scopes and prefixes that you reach.",
  input: z.strictObject({}),
  access: "read",
  handle: async (
    _input,
    { caller: { access, scopes, prefixes } },
  ): Promise<Omit<Caller, "local" | "person">> => ({
    access,
    scopes,
    prefixes,
  }),
});

export const listScopes = operation({
  name: "scopes",
  description: "Lists the scopes that you reach and that hold memories, by name, with their counts.",
  input: z.strictObject({
    prefix: optional(name, "Only those that begin with this."),
    limit: optional(count, `At most this many: ${DEFAULT_PAGE} by default.`),
    after: optional(name, "The last name of the page before."),
  }),
  access: "read",
  handle: ({ prefix = "", limit = DEFAULT_PAGE, after = "" }, { services, caller }) =>
    services.database.read(async (reader) => {
      const reach = narrowReach(caller, prefix);
      const wanted: string[] = [];
      // The store's own scope and other people's private ones are left out, so one read may not fill the page.
      for (let last: string | undefined = after; last !== undefined && wanted.length < limit; ) {
        const found: string[] = await reader.scopes(reach, { limit, after: last });
        wanted.push(...found.filter((scope) => reaches(caller, scope)));
        last = found.at(limit - 1);
      }
      const page: { name: string; memories: number }[] = [];
      for (const scope of wanted.slice(0, limit)) {
        page.push({ name: scope, memories: await reader.count(scope, { now: Date.now() }) });
      }
      return page;
    }),
});
