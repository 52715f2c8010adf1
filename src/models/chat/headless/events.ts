import type * as z from "zod/mini";

/** Returns the lines of a client's output that are JSON and fit `schema`. Clients print warnings among them. */
export function parseEvents<Schema extends z.ZodMiniType>(
  stdout: string,
  schema: Schema,
): z.output<Schema>[] {
  return stdout.split("\n").flatMap((line) => {
    try {
      return [schema.parse(JSON.parse(line))];
    } catch {
      return [];
    }
  });
}
