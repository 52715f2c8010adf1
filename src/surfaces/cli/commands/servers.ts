/** The commands that go on until they are stopped. */

import { once } from "node:events";
import * as z from "zod/mini";
import { firstKey, newKey, OWNER_GRANT } from "../../../features/keys/keys.ts";
import type { GlobalFlags } from "../../../operations/command.ts";
import { HEADINGS } from "../../../operations/command.ts";
import { name, optional } from "../../../operations/fields.ts";
import type { startServer } from "../../http/server.ts";
import { type Session, withSession } from "../session.ts";
import { special } from "../special.ts";
import { log, notify } from "../terminal.ts";

const SERVING = { store: "create", downloadInBackground: true } as const;

const port = z.int().check(z.minimum(0), z.maximum(65_535));

export const mcp = special({
  usage: "mcp",
  summary: "serve memory tools to an agent, over stdio",
  heading: HEADINGS.start,
  examples: ["claude mcp add bethink -- bethink mcp", "bethink mcp --scope users/ana"],
  fields: {
    project: optional(name, "The project's folder, for a client that starts servers elsewhere."),
    allTools: optional(z.boolean(), "List every tool with all its fields."),
  },
  act: ({ project = ".", allTools }, flags) =>
    withSession(flags, SERVING, async ({ backend }) => {
      const { serveOverStdio } = await import("../../mcp/stdio.ts");
      if (process.stdin.isTTY) notify("Waiting for an MCP client on stdin. Ctrl-D ends it.");
      const listsAll = allTools ?? backend.config.allTools;
      await serveOverStdio(backend, { folder: project, listsAll }, ({ message }) => notify(message));
    }),
});

export const serve = special({
  usage: "serve",
  summary: "serve the REST API, MCP and the console over HTTP",
  heading: HEADINGS.teams,
  examples: ["bethink serve", "bethink serve --host 0.0.0.0 --allow-host memory.example.com"],
  fields: {
    port: optional(port, "7438 by default. 0 takes any free port."),
    host: optional(name, "The address to listen on: 127.0.0.1 by default."),
    allowHosts: optional(z.array(name), "A name that the server goes by."),
    allowOrigins: optional(z.array(name), "Another site whose pages may call it."),
    rate: optional(z.int().check(z.minimum(1)), "Requests a minute with one key."),
  },
  flags: {
    port: "--port <number>",
    allowHosts: "--allow-host <name>",
    allowOrigins: "--allow-origin <origin>",
  },
  act: (given, flags) =>
    serveUntilStopped(
      flags,
      { host: "127.0.0.1", port: 7438, ...given, log },
      async (url, { services, print }) => {
        const key = (await firstKey(services.database))?.key;
        const signIn = key
          ? `Sign in: ${url}/#key=${key}\nThat is the owner's key, and it is shown only now.`
          : "`bethink keys create` makes a key.";
        await print({ url, key }, () => `Listening on ${url}\n${signIn}`);
      },
    ),
});

export const ui = special({
  usage: "ui",
  summary: "open the console in your browser",
  heading: HEADINGS.start,
  fields: {
    port: optional(port, "The port on loopback. Any free one by default."),
    open: z.optional(z.boolean()),
  },
  flags: { port: "--port <number>", open: { spelling: "--no-open", description: "only print the link" } },
  act({ port = 0, open }, flags) {
    const ownKey = newKey(OWNER_GRANT);
    const options = { host: "127.0.0.1", port, ownKey, log: () => undefined };
    return serveUntilStopped(flags, options, async (url, { scopes, print, watch }) => {
      const link = `${url}/#${new URLSearchParams({ key: ownKey.key, scope: scopes().scope })}`;
      await print(
        { url, key: ownKey.key, link },
        () => `The console is at ${link}\nCtrl-C ends it, and its key.`,
      );
      if (open) await (await import("../browser.ts")).openInBrowser(link, watch.signal as AbortSignal);
    });
  },
});

export const worker = special({
  usage: "worker",
  summary: "advance the runs that were started with --detach",
  heading: HEADINGS.teams,
  examples: ["bethink worker --store postgres://bethink@localhost/memory"],
  fields: { runs: optional(z.int().check(z.minimum(1), z.maximum(64)), "This many at once: 2 by default.") },
  act: ({ runs }, flags) =>
    withSession(flags, { store: "create", interrupted: "" }, async (session) => {
      const { startWorker } = await import("../../../app/worker.ts");
      await untilStopped(session, await startWorker(session.services, { runs, log }), () =>
        session.print({ store: session.path }, ({ store }) => `Waiting for runs in ${store}`),
      );
    }),
});

function serveUntilStopped(
  flags: GlobalFlags,
  options: Parameters<typeof startServer>[1],
  announce: (url: string, session: Session) => Promise<void>,
): Promise<void> {
  return withSession(flags, { ...SERVING, servesOthers: true, interrupted: "" }, async (session) => {
    const server = await (await import("../../http/server.ts")).startServer(session.services, options);
    await untilStopped(session, server, () => announce(server.url, session));
  });
}

async function untilStopped(
  { watch: { signal } }: Session,
  started: { close(): Promise<void> },
  announce: () => Promise<void>,
): Promise<void> {
  try {
    await announce();
    if (signal?.aborted === false) await once(signal, "abort");
  } finally {
    await started.close();
  }
}
