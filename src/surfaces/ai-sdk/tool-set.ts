import type { Scope } from "../../app/scope.ts";
import { memoryTools } from "../../features/agent/memory-tools.ts";
import { callTool } from "../../features/agent/tool.ts";
import { HOUSEKEEPING, WorkingContext } from "../../features/agent/working-context.ts";
import { type PublishedSchema, publishSchema } from "../published-schema.ts";

export interface MemoryTool {
  description: string;
  inputSchema: PublishedSchema;
  execute(input: unknown): Promise<string>;
}

/**
 * The memory tools of one scope, for `tools`. A model's mistake comes back to it as the result. The two tools that
 * tidy a context are included only if you give one.
 */
export function memoryToolSet(scope: Scope, context?: WorkingContext): Record<string, MemoryTool> {
  const tools = memoryTools(scope, context ?? new WorkingContext());
  const offered = tools.filter(({ name }) => context || !HOUSEKEEPING.includes(name));
  return Object.fromEntries(
    offered.map(({ name, description, parameters }) => [
      name,
      {
        description,
        inputSchema: publishSchema(() => parameters),
        execute: async (input: unknown) =>
          (await callTool(tools, { name, input: JSON.stringify(input) })).text,
      },
    ]),
  );
}
