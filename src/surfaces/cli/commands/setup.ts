/** The commands for getting started. */

import * as z from "zod/mini";
import { BethinkError } from "../../../core/errors.ts";
import { paint } from "../../../display/terminal.ts";
import type { Diagnosis } from "../../../features/maintenance/doctor.ts";
import { doctor as diagnose } from "../../../features/maintenance/operations/index.ts";
import { renderDiagnosis } from "../../../features/maintenance/render.ts";
import { HEADINGS } from "../../../operations/command.ts";
import { optional } from "../../../operations/fields.ts";
import { loadConfig } from "../../../services/config.ts";
import type { Report } from "../../install/install.ts";
import { EXIT } from "../exit.ts";
import { withSession } from "../session.ts";
import { special } from "../special.ts";
import { ask, notify, print } from "../terminal.ts";

const PROMPT_NOTICES = {
  private: "Your conversations are private there. The sharePrompts setting shares them with your team.",
  shared: "Your conversations go to a scope that others on that store can read.",
};

const clientFields = {
  client: optional(
    z.enum(["claude-code", "codex", "gemini-cli", "cursor", "opencode"]),
    "By default, all that are there.",
  ),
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
  usage: "install [client]",
  summary: "give your coding agents this memory",
  heading: HEADINGS.agents,
  examples: ["bethink install", "bethink install codex --dry-run"],
  fields: {
    ...clientFields,
    background: optional(
      z.boolean(),
      "Have your chat model choose notes by itself, which sends it your history.",
    ),
  },
  flags: { background: { negation: "do not, and do not ask" } },
  async act({ client, dryRun, background }, flags) {
    const { install } = await import("../../install/install.ts");
    await print(await install(client, flags, dryRun), renderReport, flags.json);
    const usual = loadConfig();
    if (flags.store !== undefined && loadConfig({ store: flags.store }).store !== usual.store)
      notify(`Commands that you type still use another store. To change that, set "store" in ${usual.file}.`);
    if (dryRun) return;
    const { offerBackground } = await import("../../install/background.ts");
    await offerBackground(background, { ask: process.stdin.isTTY ? ask : undefined, notify });
  },
});

export const uninstall = special({
  usage: "uninstall [client]",
  summary: "undo install; the memories stay",
  heading: HEADINGS.agents,
  fields: clientFields,
  async act({ client, dryRun }, { json }) {
    const { uninstall } = await import("../../install/install.ts");
    await print(uninstall(client, dryRun), renderReport, json);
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

function renderReport({ changes, proved, clients = [] }: Report): string {
  const lines = changes.flatMap(({ path, removed, added }) => [
    paint("bold", path),
    ...removed.map((line) => paint("red", `  - ${line}`)),
    ...added.map((line) => paint("green", `  + ${line}`)),
  ]);
  return [
    ...(lines.length > 0 ? lines : ["No client's settings needed a change."]),
    ...clients.map(({ client, store, scope }) => `${client} uses ${store}${scope ? `, in ${scope}` : ""}`),
    ...new Set(clients.flatMap(({ prompts }) => (prompts ? PROMPT_NOTICES[prompts] : []))),
    ...(proved
      ? ["Capture and recall work, through the hooks and MCP. Restart each agent to use them."]
      : []),
    ...clients.flatMap(({ advice }) => advice ?? []),
  ].join("\n");
}
