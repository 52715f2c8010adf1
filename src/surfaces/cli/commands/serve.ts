import { once } from "node:events";
import type { Command } from "commander";
import { interruptibly } from "../exit.ts";
import { examples, nonEmpty, repeatable, wholeNumber } from "../options.ts";
import { log } from "../terminal.ts";
import { withStore } from "../with-store.ts";

interface ServeFlags {
  host: string;
  port: number;
  allowHost?: string[];
  allowOrigin?: string[];
  rate?: number;
}

export function addServe(program: Command): void {
  program
    .command("serve")
    .description("serve the REST API, MCP and the console over HTTP")
    .option("--port <number>", "0 takes any free port", wholeNumber(0, 65_535), 7438)
    .option("--host <address>", "the address to listen on", nonEmpty, "127.0.0.1")
    .option("--allow-host <name>", "a name that the server goes by; repeat for more", repeatable)
    .option("--allow-origin <origin>", "another site whose pages may call it; repeat for more", repeatable)
    .option("--rate <count>", "requests a minute with one key", wholeNumber(1))
    .addHelpText(
      "after",
      examples("bethink serve", "bethink serve --host 0.0.0.0 --allow-host memory.example.com"),
    )
    .action(serve);
}

async function serve({ allowHost, allowOrigin, ...flags }: ServeFlags, command: Command): Promise<void> {
  const { firstKey } = await import("../../../features/keys/keys.ts");
  const { startServer } = await import("../../http/server.ts");
  await interruptibly("", (signal) =>
    withStore(command, { ifMissing: "create", downloadInBackground: true }, async ({ services, print }) => {
      const server = await startServer(services, {
        ...flags,
        allowHosts: allowHost,
        allowOrigins: allowOrigin,
        log,
      });
      try {
        const key = (await firstKey(services.database))?.key;
        await print({ url: server.url, key }, renderStart);
        if (!signal.aborted) await once(signal, "abort");
      } finally {
        await server.close();
      }
    }),
  );
}

function renderStart({ url, key }: { url: string; key?: string }): string {
  const signIn = key
    ? `Sign in: ${url}/#key=${key}\nThat is the owner's key, and it is shown only now.`
    : "`bethink keys create` makes a key.";
  return `Listening on ${url}\n${signIn}`;
}
