/** Step-wise GRPO: play each task eight times, and make the steps of the better rollouts likelier. */
import { mean } from "../../core/statistics.ts";
import { loadTokenCounter } from "../../core/text/tokens.ts";
import { nullIfRefused } from "../../runs/refusals.ts";
import { inParallel } from "../../runs/steps.ts";
import { menuPlayer } from "./episode/menu-player.ts";
import { type Rules, type Scenario, scenarioOf, textsOf } from "./episode/scenario.ts";
import { advantagesOf, GROUP_SIZE } from "./grpo.ts";
import { type AdvantagedStep, chooserOf, type Learner, type RandomForChoice, type Step } from "./learner.ts";
import { seededStream } from "./random.ts";
import { type EpisodeSetup, playAll } from "./rollouts.ts";
import type { Task } from "./tasks.ts";

/** The learning rate falls in a straight line to this share of itself. */
const FINAL_RATE = 0.1;
/** One group in this many explores stages 2 and 3. The others explore stage 1, which has more to learn. */
const CONTEXT_EVERY = 4;

export interface Rates {
  learningRate: number;
  kl: number;
}

export interface PracticeSettings extends Rates {
  seed: number;
  rules: Rules;
  /** Where distractors come from. */
  tasks: Task[];
  /** The tasks of each update. */
  batches: Task[][];
  /** How many rollouts were played before these batches, and how many will be played in all. */
  rollouts: number;
  total: number;
}

export interface PracticeResult {
  /** The mean over the groups that a chat model did not refuse to score, which is NaN if there are none. */
  reward: number;
  groups: number;
  skipped: number;
  /** Missing if every group was skipped. */
  update?: Record<"kl" | "advantaged" | "disadvantaged", number>;
}

interface Group {
  number: number;
  scenario: Scenario;
}

export async function* practise(
  setup: EpisodeSetup,
  learner: Learner,
  settings: PracticeSettings,
): AsyncGenerator<PracticeResult> {
  const { seed, rules, tasks, batches, total, kl } = settings;
  const count = await loadTokenCounter();
  const buildGroups = (batch: Task[] = [], before: number): Group[] =>
    batch.map((task, place) => {
      const number = before / GROUP_SIZE + place;
      return { number, scenario: scenarioOf(task, tasks, rules, seededStream(seed, number), count) };
    });

  let played = settings.rollouts;
  let next = buildGroups(batches[0], played);
  for (const place of batches.keys()) {
    const groups = next;
    const learningRate = settings.learningRate * (1 - ((1 - FINAL_RATE) * played) / total);
    played += groups.length * GROUP_SIZE;
    next = buildGroups(batches[place + 1], played);
    // The embedder has its own thread, so texts are embedded ahead. Any failure recurs when they are used.
    for (const { scenario } of [...groups, ...next])
      void Promise.allSettled([setup.embedder?.embed(textsOf(scenario.script))]);

    const outcomes = await inParallel(setup.steps, groups, (group) =>
      playGroup(setup, learner, group, seed).catch(nullIfRefused),
    );
    const results = outcomes.filter((outcome) => outcome !== null);
    const steps = results.flatMap((result) => result.steps ?? []);
    yield {
      reward: mean(results.map(({ reward }) => reward)),
      groups: groups.length,
      skipped: outcomes.filter((outcome) => !outcome?.steps).length,
      update: steps.length > 0 ? await learnFrom(learner, steps, { learningRate, kl }) : undefined,
    };
  }
}

async function playGroup(
  setup: EpisodeSetup,
  learner: Learner,
  { number, scenario }: Group,
  seed: number,
): Promise<{ reward: number; steps?: AdvantagedStep[] }> {
  const trails = Array.from({ length: GROUP_SIZE }, (_, place) => ({
    luck: randomForChoices(seed, number, place),
    steps: [] as Step[],
  }));
  const players = trails.map((trail) => menuPlayer(chooserOf(learner, trail)));
  const rewards = (await playAll(setup, `group/${number}`, scenario, players)).map(
    ({ measures }) => measures.reward,
  );
  const steps = advantagesOf(rewards)?.flatMap((advantage, place) =>
    trails[place].steps.map((step) => ({ ...step, advantage })),
  );
  return { reward: mean(rewards), steps };
}

/**
 * Uses common random numbers to reduce variance. One reward covers some sixty choices, so noise in one stage
 * hides what another did well. A group's rollouts therefore draw different numbers in the stages that the
 * group explores, and the same numbers in the rest.
 */
function randomForChoices(seed: number, group: number, rollout: number): RandomForChoice {
  const exploresContext = group % CONTEXT_EVERY === 1;
  const own = seededStream(seed, group, rollout);
  const shared = seededStream(seed, group, "stage 1");
  return (menu, { stage }) => {
    if (stage === 1) return exploresContext ? shared : own;
    return exploresContext
      ? own
      : seededStream(seed, group, stage, menu.kind, "part" in menu && menu.part.text);
  };
}

async function learnFrom(
  learner: Learner,
  steps: AdvantagedStep[],
  rates: Rates,
): Promise<PracticeResult["update"]> {
  const kl = await learner.update(steps, rates);
  const shifts = { advantaged: [] as number[], disadvantaged: [] as number[] };
  for (const { seen, chosen, logProbability, advantage } of steps)
    shifts[advantage > 0 ? "advantaged" : "disadvantaged"].push(
      (await learner.weigh(seen))[chosen] - logProbability,
    );
  return { kl, advantaged: mean(shifts.advantaged), disadvantaged: mean(shifts.disadvantaged) };
}
