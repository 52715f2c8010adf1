/** The commands for getting started. */

import { realpathSync } from "node:fs";
import * as z from "zod/mini";
import { BethinkError } from "../../../core/errors.ts";
import { paint } from "../../../display/terminal.ts";
import type { Diagnosis } from "../../../features/maintenance/doctor.ts";
import { doctor as diagnose } from "../../../features/maintenance/operations/index.ts";
import { renderDiagnosis } from "../../../features/maintenance/render.ts";
import { HEADINGS } from "../../../operations/command.ts";
import { optional } from "../../../operations/fields.ts";
import { loadConfig } from "../../../services/config.ts";
import type { Change } from "../../install/install.ts";
import { EXIT } from "../exit.ts";
import { withSession } from "../session.ts";
import { special } from "../special.ts";
import { ask, notify, print } from "../terminal.ts";

const clientFields = {
  client: z.enum(["claude-code", "codex", "cursor"]),
  dryRun: optional(z.boolean(), "Show the changes, and make none."),
};

export const demo = special({
  usage: "demo",
  summary: "see it work on a sample, in a scratch store",
  heading: HEADINGS.start,
  examples: ["bethink demo", "bethink demo --embedder none"],
  act: async (_given, flags) => (await import("../demo/tour.ts")).runDemo(flags),
});

export const install = special({
  usage: "install <client>",
  summary: "give a coding agent this memory",
  heading: HEADINGS.agents,
  examples: ["bethink install claude-code", "bethink install codex --dry-run"],
  fields: {
    ...clientFields,
    background: optional(
      z.boolean(),
      "Have your chat model choose notes by itself, which sends it your history.",
    ),
  },
  flags: { background: { negation: "do not, and do not ask" } },
  act: ({ client, dryRun, background }, flags) =>
    withSession(flags, { store: dryRun ? "empty" : "create" }, async ({ path, call, print }) => {
      const { prove, register } = await import("../../install/install.ts");
      // A URL may hold a password, so it stays in the settings or the environment.
      const isNamedFile = (flags.store ?? process.env.BETHINK_STORE) && !path.includes("://");
      const chosen = [
        ...(isNamedFile ? ["--store", path] : []),
        ...(flags.scope ? ["--scope", flags.scope] : []),
      ];
      const launch = { command: process.execPath, args: [realpathSync(process.argv[1]), ...chosen] };
      const changes = register(client, launch, dryRun);
      const proved = client === "claude-code" && !dryRun;
      if (proved) await prove({ ...launch, args: launch.args.slice(0, isNamedFile ? 3 : 1) }, call);
      await print({ changes, proved }, renderChanges);
      if (dryRun) return;
      const { offerBackground } = await import("../../install/background.ts");
      await offerBackground(background, { ask: process.stdin.isTTY ? ask : undefined, notify });
    }),
});

export const uninstall = special({
  usage: "uninstall <client>",
  summary: "undo install; the memories stay",
  heading: HEADINGS.agents,
  fields: clientFields,
  async act({ client, dryRun }, { json }) {
    const { register } = await import("../../install/install.ts");
    await print({ changes: register(client, undefined, dryRun) }, renderChanges, json);
  },
});

/** Unlike the `doctor` operation, this command also reports on a store that cannot be opened. */
export const doctor = special({
  usage: "doctor",
  summary: "say what is configured and what can be reached",
  heading: HEADINGS.store,
  examples: ["bethink doctor", "bethink doctor --model ollama/llama3.2"],
  fields: diagnose.input.shape,
  async act(given, flags) {
    async function report(diagnosis: Diagnosis): Promise<void> {
      if (!diagnosis.ok) process.exitCode = EXIT.failed;
      await print(diagnosis, renderDiagnosis, flags.json);
    }
    try {
      await withSession(flags, { store: "empty" }, async ({ call }) => report(await call(diagnose, given)));
    } catch (error) {
      if (!(error instanceof BethinkError && error.code === "storage")) throw error;
      const { diagnoseUnopened } = await import("../../../features/maintenance/doctor.ts");
      await report(diagnoseUnopened(loadConfig({ store: flags.store }), error));
    }
  },
});

function renderChanges({ changes, proved }: { changes: Change[]; proved?: boolean }): string {
  const lines = changes.flatMap(({ path, removed, added }) => [
    paint("bold", path),
    ...removed.map((line) => paint("red", `  - ${line}`)),
    ...added.map((line) => paint("green", `  + ${line}`)),
  ]);
  const proof = proved ? ["Capture and recall work from another folder. Restart the agent to use them."] : [];
  return [...(lines.length > 0 ? lines : ["There was nothing to change."]), ...proof].join("\n");
}
