/**
 * How a hook reaches the `bethink mcp` that runs beside it, which has the store open and the embedder loaded. The
 * server listens on a socket in a folder that only its owner can enter, and leaves the address in the hooks' own files
 * with a secret. The secret is what guards a Windows pipe, which has no such folder.
 */
import { connect } from "node:net";
import manifest from "../../../package.json" with { type: "json" };
import type { Scopes } from "../../services/default-scope.ts";
import type { HookFiles } from "../../services/hook-files.ts";
import type { HookEvent, Output } from "./event.ts";

export interface Address {
  path: string;
  secret: string;
}

export interface ChannelRequest extends HookEvent {
  secret: string;
}

/**
 * Names a channel so that a server answers only hooks with the same version, scopes and redaction setting.
 */
export function channelName({ scope, also }: Scopes, redacts: boolean): string {
  return JSON.stringify([manifest.version, scope, also, redacts]);
}

/** Resolves to a server's reply, or to undefined if none is running or none finished the event. */
export async function askServer(
  files: HookFiles,
  channel: string,
  event: HookEvent,
): Promise<Output | undefined> {
  for (const { name, value } of files.addresses<Address>(channel)) {
    try {
      return JSON.parse(await exchange(value.path, { ...event, secret: value.secret }));
    } catch (error) {
      // A server that was killed leaves its address behind.
      if (/^(ENOENT|ECONNREFUSED)$/.test((error as NodeJS.ErrnoException).code ?? "")) files.remove(name);
    }
  }
  return undefined;
}

async function exchange(path: string, request: ChannelRequest): Promise<string> {
  const socket = connect(path).setEncoding("utf8");
  socket.write(`${JSON.stringify(request)}\n`);
  let reply = "";
  return new Promise((resolve, reject) => {
    socket.on("data", (chunk) => {
      reply += chunk;
    });
    socket.once("error", reject).once("end", () => resolve(reply));
  });
}
