import { once } from "node:events";
import type { Command } from "commander";
import { interruptibly } from "../exit.ts";
import { wholeNumber } from "../options.ts";
import { withStore } from "../with-store.ts";

export function addUi(program: Command): void {
  program
    .command("ui")
    .description("open the console in your browser")
    .option("--port <number>", "the port on loopback (default: any free one)", wholeNumber(0, 65_535))
    .option("--no-open", "only print the link")
    .action(ui);
}

async function ui({ port = 0, open }: { port?: number; open: boolean }, command: Command): Promise<void> {
  const { newKey, OWNER_GRANT } = await import("../../../features/keys/keys.ts");
  const { startServer } = await import("../../http/server.ts");
  const { openInBrowser } = await import("../browser.ts");
  await interruptibly("", (signal) =>
    withStore(
      command,
      { ifMissing: "create", downloadInBackground: true },
      async ({ services, scopes, print }) => {
        const ownKey = newKey(OWNER_GRANT);
        const server = await startServer(services, { host: "127.0.0.1", port, ownKey, log: () => undefined });
        try {
          const link = `${server.url}/#${new URLSearchParams({ key: ownKey.key, scope: scopes().scope })}`;
          await print(
            { url: server.url, key: ownKey.key, link },
            () => `The console is at ${link}\nCtrl-C ends it, and its key.`,
          );
          if (open) await openInBrowser(link, signal);
          if (!signal.aborted) await once(signal, "abort");
        } finally {
          await server.close();
        }
      },
    ),
  );
}
