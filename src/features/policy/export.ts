import { open } from "node:fs/promises";
import { outputFile } from "../../display/reports/file.ts";
import type { Run } from "../../runs/run.ts";
import { inParallel } from "../../runs/steps.ts";
import type { Player } from "./episode/player.ts";
import type { Rules } from "./episode/scenario.ts";
import { fixedScenario } from "./evaluate.ts";
import { advantagesOf, GROUP_SIZE } from "./grpo.ts";
import { type Random, seededStream } from "./random.ts";
import { type EpisodeSetup, playAll } from "./rollouts.ts";
import type { Task } from "./tasks.ts";

export interface Exported {
  out: string;
  groups: number;
  /** The groups whose rewards were all the same, which are left out. */
  skipped: number;
  steps: number;
}

/** Plays a group for each task, and writes every turn with its rollout's advantage as a line of JSON. */
export async function exportSteps(
  run: Run,
  setup: EpisodeSetup,
  playerWith: (random: Random) => Player,
  { tasks, rules, out }: { tasks: Task[]; rules: Rules; out: string },
): Promise<Exported> {
  const write = await outputFile(out, (start) => start.startsWith('{"group":'));
  await write("");
  const file = await open(out, "a");
  const exported = { out, groups: 0, skipped: 0, steps: 0 };
  let written = Promise.resolve();
  try {
    await inParallel(run, tasks, async (_, group) => {
      const players = Array.from({ length: GROUP_SIZE }, (_, rollout) =>
        playerWith(seededStream(group, rollout)),
      );
      const rollouts = await playAll(
        setup,
        `group/${group}`,
        await fixedScenario(tasks, group, rules),
        players,
      );
      const lines = advantagesOf(rollouts.map(({ measures }) => measures.reward))?.flatMap(
        (advantage, rollout) => {
          const { outcome, measures } = rollouts[rollout];
          return outcome.moves.map(({ stage, messages, text, toolCalls }, step) => {
            const action = { role: "assistant", content: text, toolCalls };
            return `${JSON.stringify({ group, rollout, step, stage, reward: measures.reward, advantage, messages, action })}\n`;
          });
        },
      );
      written = written.then(() => file.appendFile(lines?.join("") ?? ""));
      await written;
      exported.steps += lines?.length ?? 0;
      exported.skipped += Number(!lines);
      await run.report({ task: "Playing", done: ++exported.groups, total: tasks.length, unit: "items" });
    });
  } finally {
    await file.close();
  }
  return exported;
}
