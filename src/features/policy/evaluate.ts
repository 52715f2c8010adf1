import type { Progress } from "../../core/progress.ts";
import { loadTokenCounter } from "../../core/text/tokens.ts";
import { ContentRefusal } from "../../models/chat/types.ts";
import { nullIfRefused } from "../../runs/refusals.ts";
import { inParallel } from "../../runs/steps.ts";
import { dropAll, except, keepAll, lead, plain, random } from "./baselines.ts";
import { menuPlayer } from "./episode/menu-player.ts";
import type { Chooser } from "./episode/menus.ts";
import type { Player } from "./episode/player.ts";
import { type Rules, type Scenario, scenarioOf } from "./episode/scenario.ts";
import { type Random, seededStream } from "./random.ts";
import { averaged, type EpisodeSetup, type Measures, playAll } from "./rollouts.ts";
import type { Task } from "./tasks.ts";

/** Creates a player or chooser for one task, from that task's random numbers. */
type PlayerFactory = (nextRandom: Random) => Chooser | Player;
type Report = (progress: Progress) => Promise<void>;

export interface Evaluation {
  tasks: number;
  /** How many more tasks were left out, because a chat model refused them or they overflowed its context. */
  refused: number;
  policy: Measures;
  /** `untrained` is null for a chat model, which has no such state. */
  baselines: Record<"random" | "lead" | "keepAll" | "dropAll", Measures> & { untrained: Measures | null };
  /**
   * The policy's store with fixed retrieval and no context cuts, and the share of tokens saved against it.
   */
  unmanaged: Measures | null;
  tokensSaved: number | null;
  /** The policy with one stage played by a fixed rule: leading sentences, no cuts, or fixed retrieval. */
  ablation: Record<"withoutStage1" | "withoutStage2" | "withoutStage3", Measures> | null;
}

export type Subject = { policy: Chooser; untrained: Chooser; ablate: boolean } | { policy: Player };

const BASELINES = { random, lead: () => lead, keepAll: () => keepAll, dropAll: () => dropAll };

export async function evaluate(
  setup: EpisodeSetup,
  subject: Subject,
  tasks: Task[],
  rules: Rules,
  report: Report,
): Promise<Evaluation> {
  const factories: Record<string, PlayerFactory> = {
    ...BASELINES,
    ...buildVariants(subject),
    policy: () => subject.policy,
  };
  const { means: measured, refused } = await measure(setup, "task", tasks, rules, factories, report);
  const { policy, untrained = null, random, lead, keepAll, dropAll, unmanaged = null } = measured;
  const { withoutStage1, withoutStage2, withoutStage3 } = measured;
  return {
    tasks: tasks.length - refused,
    refused,
    policy,
    baselines: { untrained, random, lead, keepAll, dropAll },
    unmanaged,
    tokensSaved: unmanaged && 1 - policy.contextTokens / unmanaged.contextTokens,
    ablation: withoutStage1 ? { withoutStage1, withoutStage2, withoutStage3 } : null,
  };
}

function buildVariants(subject: Subject): Record<string, PlayerFactory> {
  if (!("untrained" in subject)) return {};
  const { policy, untrained, ablate } = subject;
  return {
    untrained: () => untrained,
    unmanaged: () => except(policy, [2, 3], plain),
    ...(ablate && {
      withoutStage1: () => except(policy, [1], lead),
      withoutStage2: () => except(policy, [2], plain),
      withoutStage3: () => except(policy, [3], plain),
    }),
  };
}

/** A task's scenario depends only on the file and the rules, so every policy and seed gets the same one. */
export async function fixedScenario(tasks: Task[], place: number, rules: Rules): Promise<Scenario> {
  return scenarioOf(tasks[place], tasks, rules, seededStream("scenario", place), await loadTokenCounter());
}

/** Each entrant's mean over the tasks. A task that a chat model refuses for one entrant is left out for all. */
export async function measure(
  setup: EpisodeSetup,
  key: string,
  tasks: Task[],
  rules: Rules,
  factories: Record<string, PlayerFactory>,
  report?: Report,
): Promise<{ means: Record<string, Measures>; refused: number }> {
  let done = 0;
  const byTask = await inParallel(setup.steps, tasks, async (_, place) => {
    const measures = await setup.steps.step(`${key}/${place}`, async () => {
      const players = Object.values(factories)
        .map((factory) => factory(seededStream("luck", place)))
        .map((each) => (typeof each === "function" ? menuPlayer(each) : each));
      const rollouts = await playAll(
        setup,
        `${key}/${place}`,
        await fixedScenario(tasks, place, rules),
        players,
      ).catch(nullIfRefused);
      return rollouts?.map((rollout) => rollout.measures) ?? null;
    });
    await report?.({ task: "Playing", done: ++done, total: tasks.length, unit: "items" });
    return measures;
  });
  const rows = byTask.filter((row) => row !== null);
  if (rows.length === 0) throw new ContentRefusal("The chat model refused every task, or found it too long.");
  const means = Object.keys(factories).map((name, column) => [
    name,
    averaged(rows.map((row) => row[column])),
  ]);
  return { means: Object.fromEntries(means), refused: tasks.length - rows.length };
}
