import type { Command } from "commander";
import { BethinkError } from "../../../core/errors.ts";
import type { Diagnosis } from "../../../features/maintenance/doctor.ts";
import { EXIT } from "../exit.ts";
import { addModelOptions, type ModelFlags, withRoles } from "../model-options.ts";
import { examples } from "../options.ts";
import { paint, print } from "../terminal.ts";
import { withStore } from "../with-store.ts";

const COLOURS = { ok: "green", note: "yellow", fault: "red" } as const;

export function addDoctor(program: Command): void {
  addModelOptions(program.command("doctor").description("say what is configured and what can be reached"))
    .addHelpText("after", examples("bethink doctor", "bethink doctor --model ollama/llama3.2"))
    .action(doctor);
}

async function doctor(flags: ModelFlags, command: Command): Promise<void> {
  const { store, json } = command.optsWithGlobals();
  async function report(diagnosis: Diagnosis): Promise<void> {
    if (!diagnosis.ok) process.exitCode = EXIT.failed;
    await print(diagnosis, renderDiagnosis, json);
  }
  try {
    await withStore(command, { ifMissing: "empty" }, async (session) =>
      report(await session.store.doctor(withRoles(flags))),
    );
  } catch (error) {
    if (!(error instanceof BethinkError && error.code === "storage")) throw error;
    const { loadConfig } = await import("../../../services/config.ts");
    const { diagnoseUnopened } = await import("../../../features/maintenance/doctor.ts");
    await report(diagnoseUnopened(loadConfig({ store }), error));
  }
}

function renderDiagnosis({ findings }: Diagnosis): string {
  const width = Math.max(...findings.map(({ subject }) => subject.length));
  return findings
    .map(
      ({ state, subject, detail }) =>
        `${paint(COLOURS[state], state.padEnd(5))}  ${subject.padEnd(width)}  ${detail}`,
    )
    .join("\n");
}
