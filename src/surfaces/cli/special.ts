import type * as z from "zod/mini";
import type { Command, Fields, GlobalFlags } from "../../operations/command.ts";

/** A command that is more than a call of one operation. Its flags are derived from its `fields` in the same way. */
export interface SpecialCommand<Shape extends Fields = Fields>
  extends Pick<
    Command<z.input<z.ZodMiniObject<Shape>>>,
    "usage" | "summary" | "heading" | "examples" | "flags"
  > {
  /** The summary by default. */
  description?: string;
  fields?: Shape;
  act(given: z.input<z.ZodMiniObject<Shape>>, flags: GlobalFlags): Promise<void>;
}

export function special<Shape extends Fields>(command: SpecialCommand<Shape>): SpecialCommand {
  return command as SpecialCommand;
}
