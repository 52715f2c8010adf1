import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { type Backend, withinReach } from "../../app/backend.ts";
import { startBackgroundWork } from "../../app/background.ts";
import { type Call, callAs } from "../../operations/operation.ts";
import { agentScopes, hookScopes, type Scopes } from "../../services/default-scope.ts";
import type { Services } from "../../services/services.ts";
import { projectRoot } from "../../services/tied-files.ts";
import { listenForHooks } from "../hooks/listen.ts";
import { confinedTo, createServer } from "./server.ts";

type OnError = (error: Error) => void;

/** Serves until stdin closes. If the store is a server, the tools call it, and it does the background work itself. */
export async function serveOverStdio(
  backend: Backend,
  { folder, listsAll }: { folder: string; listsAll?: boolean },
  onerror: OnError,
): Promise<void> {
  const { config, services } = backend;
  const scopes = withinReach(agentScopes(config, folder), backend);
  const ended = new Promise((resolve) => process.stdin.once("end", resolve).once("close", resolve));
  const call = services ? callWithin(scopes, services) : backend.call;
  const options = { scopes, access: "write", root: projectRoot(folder), listsAll } as const;
  const server = serveStdio(() => createServer(call, options), { onerror });
  const stopWork = services && (await workBeside(services, scopes, hookScopes(config, folder), onerror));
  await ended;
  await stopWork?.();
  await server.close();
}

/** Starts the background work and answers the hooks. Returns a function that stops both. */
async function workBeside(
  services: Services,
  { scope }: Scopes,
  hooked: Scopes,
  onerror: OnError,
): Promise<() => Promise<void>> {
  const stopWork = startBackgroundWork(services, [...new Set([scope, hooked.scope])], onerror);
  const stopListening = await listenForHooks(services, hooked, callWithin(hooked, services)).catch(onerror);
  return () => {
    stopListening?.();
    return stopWork();
  };
}

function callWithin(scopes: Scopes, services: Services): Call {
  return callAs(confinedTo(scopes, "write"), services);
}
