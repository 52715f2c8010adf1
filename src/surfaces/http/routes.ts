import { Hono } from "hono";
import { cors } from "hono/cors";
import { OPERATIONS } from "../../app/operations.ts";
import { BethinkError } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { hashOf, keyWithSecret, type NewKey } from "../../features/keys/keys.ts";
import { reachesAll } from "../../operations/caller.ts";
import type { Services } from "../../services/services.ts";
import { handlerOf } from "./api.ts";
import { consoleFiles } from "./console.ts";
import type { Env } from "./env.ts";
import { respondTo } from "./failures.ts";
import { checkHostAndOrigin, limitRate, requireKey } from "./guards.ts";
import { mcpHandler } from "./mcp.ts";
import { type Log, observe } from "./observe.ts";
import { openApiOf } from "./openapi.ts";

export interface RouteOptions {
  /** Names that the server goes by, beside localhost and its addresses. */
  allowHosts?: string[];
  /** Origins of other sites whose pages may call it. */
  allowOrigins?: string[];
  /** Requests a minute with one key. */
  rate?: number;
  /** A key that is not stored, and ends with the server. */
  ownKey?: NewKey;
  log: Log;
}

export function routesFor(services: Services, options: RouteOptions): Hono<Env> {
  const { allowHosts = [], allowOrigins = [], rate = LIMITS.requestsAMinute, ownKey, log } = options;
  const { database } = services;
  const operations = OPERATIONS.filter(({ local }) => !local);
  const { middleware, registry } = observe(log);
  const app = new Hono<Env>()
    .onError(respondTo)
    .use((c, next) => {
      c.set("store", database.location);
      return next();
    })
    .use(middleware, checkHostAndOrigin(allowHosts, allowOrigins));
  if (allowOrigins.length > 0) app.use(cors({ origin: allowOrigins }));

  app.get("/health", async (c) => {
    const [probe] = await Promise.allSettled([database.read((reader) => reader.get("", ""))]);
    return probe.status === "fulfilled" ? c.json({ status: "ok" }) : c.json({ status: "unavailable" }, 503);
  });
  const openApi = openApiOf(operations);
  app.get("/openapi.json", (c) => c.json(openApi));
  app.route("/", consoleFiles());

  // Whatever is routed from here on needs a key.
  app.use(
    requireKey(async (secret) =>
      ownKey && hashOf(secret) === hashOf(ownKey.key) ? ownKey : keyWithSecret(database, secret),
    ),
    limitRate(rate),
  );
  for (const operation of operations) app.post(`/v1/${operation.name}`, handlerOf(operation, services));
  app.all("/mcp", mcpHandler(services));
  app.get("/metrics", async (c) => {
    if (!reachesAll(c.get("caller")))
      throw new BethinkError("forbidden", "Metrics need a key to the whole store.");
    return c.body(await registry.metrics(), 200, { "Content-Type": registry.contentType });
  });
  return app.notFound((c) =>
    respondTo(
      new BethinkError("not_found", "There is no such route. /openapi.json lists them; each takes POST."),
      c,
    ),
  );
}
