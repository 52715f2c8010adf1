/** Chooses the tools that a client is told of. */
import type { Tool as Listing } from "@modelcontextprotocol/server";
import { contents } from "../../app/contents.ts";
import type { Call } from "../../operations/operation.ts";
import type { Scopes } from "../../services/default-scope.ts";
import type { PublishedTool } from "./tools.ts";

/** Lists the main tools, and those that the scopes hold something for, with their main fields. */
export async function listUsualTools(tools: PublishedTool[], scopes: Scopes, call: Call): Promise<Listing[]> {
  const held = await call(contents, scopes);
  return tools
    .filter(({ operation: { tool } }) => tool.listed && (!tool.listed.when || held[tool.listed.when]))
    .map((tool) => describeTool(tool, tool.shortSchema));
}

export function listAllTools(tools: PublishedTool[]): Listing[] {
  return tools.map((tool) => describeTool(tool, tool.schema));
}

function describeTool({ operation }: PublishedTool, schema: PublishedTool["schema"]): Listing {
  const { name, description, access, tool } = operation;
  const readOnlyHint = access === "read";
  // The protocol gives these two hints a meaning only for a tool that writes.
  const writing = !readOnlyHint && { destructiveHint: false, idempotentHint: tool.idempotent };
  return {
    name,
    title: tool.title,
    description,
    inputSchema: schema as Listing["inputSchema"],
    annotations: { readOnlyHint, ...writing, openWorldHint: false },
  };
}
