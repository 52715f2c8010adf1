import type { Progress } from "../../core/progress.ts";
import { loadTokenCounter } from "../../core/text/tokens.ts";
import { inParallel } from "../../runs/steps.ts";
import { dropAll, except, keepAll, lead, plain, random } from "./baselines.ts";
import { menuPlayer } from "./episode/menu-player.ts";
import type { Chooser } from "./episode/menus.ts";
import type { Player } from "./episode/player.ts";
import { type Rules, type Scenario, scenarioOf } from "./episode/scenario.ts";
import { type Random, seededStream } from "./random.ts";
import { averaged, type EpisodeSetup, type Measures, playAll } from "./rollouts.ts";
import type { Task } from "./tasks.ts";

/** Made afresh for each task, with that task's luck. */
type Entrant = (chance: Random) => Chooser | Player;
type Report = (progress: Progress) => Promise<void>;

export interface Evaluation {
  tasks: number;
  policy: Measures;
  /** `untrained` is null for a chat model, which has no such state. */
  baselines: Record<"random" | "lead" | "keepAll" | "dropAll", Measures> & { untrained: Measures | null };
  /** The policy's own store, with fixed retrieval and no cuts; and the share of its tokens that the policy saves. */
  unmanaged: Measures | null;
  tokensSaved: number | null;
  /** The policy with a rule in its place for one stage: leading sentences, no cuts, or fixed retrieval. */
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
  const entrants: Record<string, Entrant> = {
    ...BASELINES,
    ...variantsOf(subject),
    policy: () => subject.policy,
  };
  const measured = await measure(setup, "task", tasks, rules, entrants, report);
  const { policy, untrained = null, random, lead, keepAll, dropAll, unmanaged = null } = measured;
  const { withoutStage1, withoutStage2, withoutStage3 } = measured;
  return {
    tasks: tasks.length,
    policy,
    baselines: { untrained, random, lead, keepAll, dropAll },
    unmanaged,
    tokensSaved: unmanaged && 1 - policy.contextTokens / unmanaged.contextTokens,
    ablation: withoutStage1 ? { withoutStage1, withoutStage2, withoutStage3 } : null,
  };
}

function variantsOf(subject: Subject): Record<string, Entrant> {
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

/** The scenario of a task depends on the file alone, so every policy and seed meets the same one. */
export async function fixedScenario(tasks: Task[], place: number, rules: Rules): Promise<Scenario> {
  return scenarioOf(tasks[place], tasks, rules, seededStream("scenario", place), await loadTokenCounter());
}

/** Each entrant's mean over the tasks. */
export async function measure(
  setup: EpisodeSetup,
  key: string,
  tasks: Task[],
  rules: Rules,
  entrants: Record<string, Entrant>,
  report?: Report,
): Promise<Record<string, Measures>> {
  let done = 0;
  const byTask = await inParallel(setup.steps, tasks, async (_, place) => {
    const measures = await setup.steps.step(`${key}/${place}`, async () => {
      const players = Object.values(entrants)
        .map((entrant) => entrant(seededStream("luck", place)))
        .map((each) => (typeof each === "function" ? menuPlayer(each) : each));
      const rollouts = await playAll(
        setup,
        `${key}/${place}`,
        await fixedScenario(tasks, place, rules),
        players,
      );
      return rollouts.map((rollout) => rollout.measures);
    });
    await report?.({ task: "Playing", done: ++done, total: tasks.length, unit: "items" });
    return measures;
  });
  return Object.fromEntries(
    Object.keys(entrants).map((name, column) => [name, averaged(byTask.map((row) => row[column]))]),
  );
}
