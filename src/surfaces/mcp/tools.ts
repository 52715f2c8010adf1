/** Builds MCP tools from what operations declare. */
import * as z from "zod/mini";
import { OPERATIONS } from "../../app/operations.ts";
import { inputSchemaOf, type JsonSchema } from "../../core/json-schema.ts";
import { PERSONAL } from "../../core/memory.ts";
import { publicScope } from "../../core/private-scopes.ts";
import { portableSchema, withoutBlanks } from "../../core/tool-input.ts";
import { validate } from "../../core/validate.ts";
import { optional } from "../../operations/fields.ts";
import { inScopeOfId } from "../../operations/in-scopes.ts";
import { type Call, type Operation, ownFields } from "../../operations/operation.ts";
import type { Reply } from "../../operations/tool.ts";
import type { Scopes } from "../../services/default-scope.ts";

/** Fields hidden from models. The server sets the scopes, and the rest would only lengthen every prompt. */
const WITHHELD = new Set(
  "scope also now explain metadata ref sources turns summarise vault byAgent startedAt characters ids loaded".split(
    " ",
  ),
);

type ToolOperation = Operation & Required<Pick<Operation, "tool">>;

/** An operation as a model sees it. */
export interface PublishedTool {
  operation: ToolOperation;
  schema: JsonSchema;
  /** Only the fields that are listed by default. */
  shortSchema: JsonSchema;
  /** Returns what a model sent without its blank fields, or throws if that is not valid. */
  accept(sent: unknown): Record<string, unknown>;
  run(input: Record<string, unknown>, call: Call): Promise<Reply>;
}

/** `project` is the project's folder, for a server that runs in it. */
export function toolsFor(scopes: Scopes, project: string | undefined): PublishedTool[] {
  const offered = OPERATIONS.filter((each): each is ToolOperation => each.tool !== undefined);
  const personalScope =
    publicScope(scopes.scope) === PERSONAL ? undefined : findOwnPart(PERSONAL, scopes.also);
  const conversations = findOwnPart(scopes.scope, scopes.also) ?? scopes.scope;
  return offered.map((operation) => ({
    operation,
    ...schemasFor(operation, personalScope !== undefined, project !== undefined),
    async run({ personal, ...given }, call) {
      const { tool } = operation;
      const only = personal ? personalScope : tool.onConversations && conversations;
      const reach = only ? { scope: only, also: [] } : scopes;
      const setting = { scope: scopes.scope, project };
      const input = tool.prepare?.(given, setting) ?? given;
      const callIn = (scope: string): Promise<unknown> =>
        call(operation, ownFields(operation, { ...input, ...reach, scope }));
      const result = await (tool.anyScope ? inScopeOfId(reach, callIn) : callIn(reach.scope));
      return tool.reply(result, { ...setting, input });
    },
  }));
}

/** The user's private part of a scope if that is among those read, or else the scope itself if that is. */
function findOwnPart(parent: string, read: string[]): string | undefined {
  const parts = read.filter((scope) => publicScope(scope) === parent);
  return parts.find((scope) => scope !== parent) ?? parts.at(0);
}

type Schemas = Pick<PublishedTool, "schema" | "shortSchema" | "accept">;

const knownSchemas = new Map<string, Schemas>();

/** Caches the schemas, because over HTTP the tools are rebuilt for each request and schemas are costly. */
function schemasFor(
  { name, input: { shape }, tool }: ToolOperation,
  hasPersonal: boolean,
  hasProject: boolean,
): Schemas {
  const key = [name, hasPersonal, hasProject].join();
  const known = knownSchemas.get(key);
  if (known) return known;
  const offered = Object.entries({ ...shape, ...tool.fields }).filter(
    ([field]) => !WITHHELD.has(field) && (hasProject || !tool.projectFields?.includes(field)),
  );
  const personal = hasPersonal && tool.personal && { personal: optional(z.boolean(), tool.personal) };
  const input = z.strictObject({ ...Object.fromEntries(offered), ...personal });
  const exact = inputSchemaOf(input);
  const short = Object.entries(input.shape).filter(([field]) => tool.listed?.fields.includes(field));
  const made: Schemas = {
    schema: portableSchema(exact),
    shortSchema: portableSchema(inputSchemaOf(z.strictObject(Object.fromEntries(short)))),
    accept(sent) {
      const given = withoutBlanks(sent, exact);
      validate(input, given, name);
      return given as Record<string, unknown>;
    },
  };
  knownSchemas.set(key, made);
  return made;
}
