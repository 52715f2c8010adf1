/** The server's end of the channel that `channel.ts` describes. */
import { randomUUID, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Call } from "../../operations/operation.ts";
import type { Scopes } from "../../services/default-scope.ts";
import { HookFiles } from "../../services/hook-files.ts";
import type { Services } from "../../services/services.ts";
import { type ChannelRequest, channelName } from "./channel.ts";
import { handleEvent } from "./handle.ts";

/** Starts handling hook events for these scopes through `call`. Returns a function that stops listening. */
export async function listenForHooks(services: Services, scopes: Scopes, call: Call): Promise<() => void> {
  const files = new HookFiles(services.config.store);
  const folder = mkdtempSync(join(tmpdir(), "bethink-"));
  const path =
    process.platform === "win32" ? String.raw`\\.\pipe\bethink-${randomUUID()}` : join(folder, "hooks");
  const secret = randomUUID();

  async function answer(socket: Socket): Promise<void> {
    const [line] = await once(createInterface(socket), "line");
    const { secret: given, ...event }: ChannelRequest = JSON.parse(line);
    if (!timingSafeEqual(Buffer.from(given), Buffer.from(secret))) throw new Error("The secret is wrong.");
    const store = { call: async () => call, reaches: (scope: string) => scope === scopes.scope };
    socket.end(JSON.stringify(await handleEvent(event, scopes, files, store)));
    services.upkeep.finishInBackground([scopes.scope]);
  }

  const server = createServer((socket) => {
    // A hook that gets no reply does the work itself, so there is nobody to tell of a failure here.
    socket.on("error", () => socket.destroy());
    answer(socket).catch(() => socket.destroy());
  });
  await once(server.listen(path).unref(), "listening");
  const name = files.announce(channelName(scopes, services.redacts), { path, secret });
  return () => {
    files.remove(name);
    server.close();
    rmSync(folder, { recursive: true, force: true });
  };
}
