import * as z from "zod/mini";
import { LIMITS } from "../../../core/limits.ts";
import { id, name, scope, time } from "../../../operations/fields.ts";
import { operation } from "../../../operations/operation.ts";
import { OCCASIONS, REASONS, recordHandover } from "../handovers.ts";

/** Every hook loads this operation, so it is kept apart from those that read the log. */
export const logRecord = operation({
  name: "log-record",
  description: "Adds an entry to the log of what was handed to an agent. The hooks call it.",
  input: z.strictObject({
    scope,
    at: time,
    client: name,
    thread: name,
    occasion: z.enum(OCCASIONS),
    items: z
      .array(z.strictObject({ id, reason: z.enum(REASONS), relevance: z.optional(z.number()) }))
      .check(z.maxLength(LIMITS.ids)),
    bytes: z.int().check(z.minimum(0), z.describe("The size of the text that was handed over.")),
  }),
  access: "write",
  async handle({ scope, ...handover }, { services }) {
    await recordHandover(services.database, scope, handover);
    return null;
  },
});
