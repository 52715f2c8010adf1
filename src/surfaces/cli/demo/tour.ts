import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { renderErasure } from "../../../app/forgetting/render.ts";
import { type RecallOptions, Scope } from "../../../app/scope.ts";
import type { Render } from "../../../display/terminal.ts";
import { paint } from "../../../display/terminal.ts";
import { renderItems, renderVersions } from "../../../features/memories/render.ts";
import type { GlobalFlags } from "../../../operations/command.ts";
import type { Session } from "../session.ts";
import { withSession } from "../session.ts";
import { notify, print } from "../terminal.ts";
import { SAMPLE } from "./sample.ts";

const TODAY = "2026-06-01T09:00:00Z";
const DOOR_CODE = "heron-4471";

interface Tour {
  team: Scope;
  folder: string;
  watch: Session["watch"];
  /** Prints a heading, and under it a result. */
  show<Result>(step: string, result: Result, render: Render<Result>): Promise<void>;
}

/** Every result shown is the library's own, from a store that is deleted afterwards. */
export async function runDemo({ embedder, json }: GlobalFlags): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "bethink-demo-"));
  try {
    await withSession(
      { store: join(folder, "demo.db"), embedder },
      { store: "create", interrupted: "The scratch store is deleted." },
      ({ call, watch }) => {
        const show: Tour["show"] = (step, result, render) => {
          watch.signal?.throwIfAborted();
          return print(
            { step, result },
            async (shown, wrap) =>
              `${paint(["bold", "green"], wrap(step))}\n${await render(shown.result, wrap)}\n`,
            json,
          );
        };
        return walkThrough({ team: new Scope("ferry-team", call), folder, watch, show });
      },
    );
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
  notify('The scratch store is deleted. For your own: bethink remember "…", then bethink recall "…".');
}

async function walkThrough(tour: Tour): Promise<void> {
  await loadSample(tour);
  await ask(tour, "By meaning", "Is there any food we must avoid?", { limit: 1, explain: true });
  await ask(tour, "A decision that changed", "Why did we drop Redis?", { limit: 3 });
  await ask(tour, "By keyword, with no model", "ERR_FARE_409", { limit: 1, effort: "fast" });
  await reviseAndLookBack(tour);
  await eraseAndLook(tour);
}

async function loadSample({ team, watch, show }: Tour): Promise<void> {
  const receipt = await team.import(SAMPLE, watch);
  await show(
    "Import the chats of a made-up team that builds a ferry app",
    receipt,
    ({ stored }) => `Stored ${stored} messages.`,
  );
  notify(...receipt.notices);
}

async function ask(
  { team, show }: Tour,
  point: string,
  query: string,
  options: RecallOptions,
): Promise<void> {
  const found = await team.recall(query, { now: TODAY, ...options });
  await show(
    `${point}: recall "${query}"`,
    found,
    ({ items }, wrap) => renderItems(items, team.name, wrap) || "Nothing found.",
  );
}

async function reviseAndLookBack(tour: Tour): Promise<void> {
  const { team, show } = tour;
  const { id } = await team.remember("Releases go out on Fridays.", { at: "2026-01-16T16:00:00Z" });
  await team.remember("Releases go out on Tuesdays, clear of the weekend rush.", {
    replaces: id,
    at: "2026-04-21T09:30:00Z",
  });
  await show("A new version keeps the old one: history", await team.history(id), renderVersions);
  await ask(tour, "The current version", "When do releases go out?", { limit: 1 });
  await ask(tour, "As of 1 March", "When do releases go out?", { limit: 1, asOf: "2026-03-01" });
}

async function eraseAndLook({ team, folder, show }: Tour): Promise<void> {
  const { id } = await team.remember(`The door code of the harbour office is ${DOOR_CODE}.`);
  const copiesBefore = await copiesOnDisk(folder, DOOR_CODE);
  const receipt = await team.forget({ id });
  const result = { receipt, copiesBefore, copiesAfter: await copiesOnDisk(folder, DOOR_CODE) };
  await show("Remember a door code, and forget it", result, (shown, wrap) => {
    const copies = `Copies of "${DOOR_CODE}" in the files' bytes: ${shown.copiesBefore} before, ${shown.copiesAfter} after.`;
    return `${renderErasure({ ...shown.receipt, echoes: [] }, wrap, "")}\n${wrap(copies)}`;
  });
}

async function copiesOnDisk(folder: string, text: string): Promise<number> {
  const files = await Promise.all(
    (await readdir(folder)).map((file) => readFile(join(folder, file), "latin1")),
  );
  return files.join("\n").split(text).length - 1;
}
