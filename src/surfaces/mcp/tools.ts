/** Builds MCP tools from what operations declare. */
import * as z from "zod/mini";
import { OPERATIONS } from "../../app/operations.ts";
import { inputSchemaOf, type JsonSchema } from "../../core/json-schema.ts";
import { PERSONAL } from "../../core/memory.ts";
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
  /** Returns what a model sent without its blank fields, or throws if that is not valid. */
  accept(sent: unknown): Record<string, unknown>;
  run(input: Record<string, unknown>, call: Call): Promise<Reply>;
}

/** `project` is the project's folder, for a server that runs in it. */
export function toolsFor(scopes: Scopes, project: string | undefined): PublishedTool[] {
  const offered = OPERATIONS.filter((each): each is ToolOperation => each.tool !== undefined);
  return offered.map((operation) => ({
    operation,
    ...schemasFor(operation, scopes.also.includes(PERSONAL), project !== undefined),
    async run({ personal, ...given }, call) {
      const { tool } = operation;
      const reach = personal ? { scope: PERSONAL, also: [] } : scopes;
      const setting = { scope: scopes.scope, project };
      const input = tool.prepare?.(given, setting) ?? given;
      const callIn = (scope: string): Promise<unknown> =>
        call(operation, ownFields(operation, { ...input, ...reach, scope }));
      const result = await (tool.anyScope ? inScopeOfId(reach, callIn) : callIn(reach.scope));
      return tool.reply(result, { ...setting, input });
    },
  }));
}

type Schemas = Pick<PublishedTool, "schema" | "accept">;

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
  const made: Schemas = {
    schema: portableSchema(exact),
    accept(sent) {
      const given = withoutBlanks(sent, exact);
      validate(input, given, name);
      return given as Record<string, unknown>;
    },
  };
  knownSchemas.set(key, made);
  return made;
}
