import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { startBackgroundWork } from "../../app/background.ts";
import { startWorker } from "../../app/worker.ts";
import { BethinkError, messageOf } from "../../core/errors.ts";
import type { Services } from "../../services/services.ts";
import { isPostgres } from "../../store/open.ts";
import { dropOldEntries } from "./idempotency.ts";
import { type RouteOptions, routesFor } from "./routes.ts";

/** How long the requests under way get to finish. A run that is cut off can be resumed. */
const GRACE_MS = 10_000;
const IDLE_MS = 600_000;
/** Longer than a typical load balancer's idle timeout, so that it never reuses a closing connection. */
const KEEP_ALIVE_MS = 65_000;
const UPKEEP_MS = 3_600_000;

export interface Server {
  url: string;
  /** Takes no more requests, and waits for those under way. */
  close(): Promise<void>;
}

export async function startServer(
  services: Services,
  { host, port, ...options }: RouteOptions & { host: string; port: number },
): Promise<Server> {
  const app = routesFor(services, { ...options, allowHosts: [host, ...(options.allowHosts ?? [])] });
  // An import may take hours to arrive, so only silence ends a request.
  const timeouts = { requestTimeout: 0, headersTimeout: 60_000, keepAliveTimeout: KEEP_ALIVE_MS };
  const server = createServer(timeouts, getRequestListener(app.fetch)).setTimeout(IDLE_MS);
  await once(server.listen(port, host), "listening").catch((cause) => {
    throw new BethinkError("unavailable", `Cannot listen on port ${port}: ${messageOf(cause)}`, { cause });
  });
  const report = (error: unknown): void => options.log({ fault: messageOf(error) });
  const stopWork = startBackgroundWork(services, undefined, report);
  // A SQLite store is on one machine, so its server also runs the worker.
  const worker = isPostgres(services.config.store) ? undefined : await startWorker(services, options);
  const upkeep = setInterval(() => dropOldEntries(services.database).catch(report), UPKEEP_MS);
  const shown = /^(0\.0\.0\.0|::)$/.test(host) ? "localhost" : isIPv6(host) ? `[${host}]` : host;
  return {
    url: `http://${shown}:${(server.address() as AddressInfo).port}`,
    async close() {
      clearInterval(upkeep);
      const sweep = setInterval(() => server.closeIdleConnections(), 50);
      const deadline = setTimeout(() => server.closeAllConnections(), GRACE_MS);
      await once(server.close(), "close");
      await worker?.close();
      await stopWork();
      clearInterval(sweep);
      clearTimeout(deadline);
    },
  };
}
