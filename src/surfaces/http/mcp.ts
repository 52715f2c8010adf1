import { type AuthInfo, createMcpHandler } from "@modelcontextprotocol/server";
import type { Context, Handler } from "hono";
import { BethinkError } from "../../core/errors.ts";
import { type Caller, requireScope } from "../../operations/caller.ts";
import { type Call, callAs } from "../../operations/operation.ts";
import { publicErrorMessage } from "../../runs/public-error.ts";
import type { Scopes } from "../../services/default-scope.ts";
import type { Services } from "../../services/services.ts";
import { confinedTo, createServer } from "../mcp/server.ts";
import { readJson } from "./bodies.ts";
import type { Env } from "./env.ts";
import { hidePlaces, publicView } from "./public-view.ts";

interface Binding {
  caller: Caller;
  bound: Scopes;
  listsAll: boolean;
}

/** MCP over streamable HTTP. It keeps no session, so any server of a store can take any request. */
export function mcpHandler(services: Services): Handler<Env> {
  const handler = createMcpHandler(({ authInfo }) => {
    const { caller, bound, listsAll } = authInfo as AuthInfo & Binding;
    return createServer(callPublicly(caller, services), { scopes: bound, access: caller.access, listsAll });
  });
  return async (c) => {
    const scopes = resolveScopes(c);
    const caller = confinedTo(scopes, c.get("caller").access === "read" ? "read" : "write");
    const listsAll = c.req.query("tools") === "all";
    const authInfo = { token: "", clientId: "", scopes: [], caller, bound: scopes, listsAll };
    return handler.fetch(c.req.raw, {
      authInfo,
      parsedBody: c.req.method === "POST" ? await readJson(c) : undefined,
    });
  };
}

/** MCP gives a tool's error to the client as it is, so results and errors are both made public here. */
function callPublicly(caller: Caller, services: Services): Call {
  const call = callAs(caller, services);
  return async (operation, input, watch) => {
    try {
      return (await publicView(
        (
          await operation
        ).name,
        await call(operation, input, watch),
        services,
      )) as never;
    } catch (error) {
      const code = error instanceof BethinkError ? error.code : "unavailable";
      throw new BethinkError(code, hidePlaces(publicErrorMessage(error), services.database.location));
    }
  };
}

/** The URL chooses the scopes, so that a model cannot. */
function resolveScopes(c: Context<Env>): Scopes {
  const caller = c.get("caller");
  const only = caller.scopes.length === 1 && caller.prefixes.length === 0 ? caller.scopes[0] : undefined;
  const scope = c.req.query("scope") || only;
  if (scope === undefined)
    throw new BethinkError("invalid", "This key reaches several scopes. Use /mcp?scope=NAME.");
  const also = c.req.queries("also") ?? [];
  for (const each of [scope, ...also]) requireScope(caller, each);
  return { scope, also };
}
