import * as z from "zod/mini";
import { recall } from "../features/memories/operations/read.ts";
import { listVaults } from "../features/wiki/attachments.ts";
import { LESSON } from "../memory/retired-lessons.ts";
import { scope } from "../operations/fields.ts";
import { operation } from "../operations/operation.ts";
import type { Content } from "../operations/tool.ts";
import { DERIVED_FACT } from "../recall/leads.ts";

export const contents = operation({
  name: "contents",
  description:
    "Says whether a scope has lessons and facts, and whether it or any of the further ones has a wiki.",
  input: z.strictObject({ scope, also: recall.input.shape.also }),
  access: "read",
  async handle({ scope, also = [] }, { services: { database } }): Promise<Record<Content, boolean>> {
    const holds = async (kind: string): Promise<boolean> =>
      (await database.read((reader) => reader.list(scope, { now: Date.now(), kind: [kind] }, { limit: 1 })))
        .length > 0;
    const vaults = await Promise.all([scope, ...also].map((each) => listVaults(database, each)));
    return { wiki: vaults.flat().length > 0, lessons: await holds(LESSON), facts: await holds(DERIVED_FACT) };
  },
});
