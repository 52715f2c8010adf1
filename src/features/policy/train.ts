import { mkdir } from "node:fs/promises";
import { chunksOf } from "../../core/batches.ts";
import { BethinkError } from "../../core/errors.ts";
import { mean, sample } from "../../core/statistics.ts";
import type { Run } from "../../runs/run.ts";
import type { Rules } from "./episode/scenario.ts";
import { measure } from "./evaluate.ts";
import * as folders from "./folder.ts";
import { GROUP_SIZE } from "./grpo.ts";
import { chooserOf, type Learner } from "./learner.ts";
import { type PracticeResult, practise, type Rates } from "./practice.ts";
import { seededStream } from "./random.ts";
import type { EpisodeSetup } from "./rollouts.ts";
import type { Task } from "./tasks.ts";

const VALIDATION_SHARE = 0.1;
const HELD_OUT_SHARE = 0.05;

export interface Plan extends Rates {
  out: string;
  seed: number;
  base: string | null;
  rules: Rules;
  rollouts: number;
  checkpoints: number;
  /** How many groups of rollouts go into one update. */
  batch: number;
}

export interface Training extends Pick<folders.Manifest, "curve" | "promoted"> {
  out: string;
  /** The checkpoint that is now the policy. */
  checkpoint: number;
  tasks: Record<"training" | "validation" | "heldOut", number>;
}

/** Trains in rounds. Each saves a checkpoint, which is promoted if it is the best so far on validation. */
export async function train(
  run: Run,
  setup: EpisodeSetup,
  learner: Learner,
  all: Task[],
  plan: Plan,
): Promise<Training> {
  const { out, seed, base, rules } = plan;
  const { training, validation, heldOut } = split(all);
  const embedder = folders.identityOf(setup.embedder);
  await run.step("folder", () => folders.claim(out));
  await folders.writeHeldOut(out, heldOut);

  const rounds = [[], ...schedule(training, plan)];
  const total = rounds.flat(2).length * GROUP_SIZE;
  const curve: folders.Point[] = [];
  let inMemory = 0;
  for (const [checkpoint, batches] of rounds.entries()) {
    const point = await run.step(`checkpoint/${checkpoint}`, async (): Promise<folders.Point> => {
      const spent = stopwatch();
      if (inMemory < checkpoint - 1) await learner.load(folders.checkpointIn(out, checkpoint - 1));
      let rollouts = curve.at(-1)?.rollouts ?? 0;
      const results: PracticeResult[] = [];
      for await (const result of practise(setup, learner, {
        ...plan,
        tasks: training,
        batches,
        rollouts,
        total,
      })) {
        results.push(result);
        rollouts += result.groups * GROUP_SIZE;
        await run.report({ task: "Training", done: rollouts, total, unit: "items" });
      }
      inMemory = checkpoint;
      await mkdir(folders.checkpointIn(out, checkpoint), { recursive: true });
      await learner.save(folders.checkpointIn(out, checkpoint));
      const players = { policy: () => chooserOf(learner) };
      const { means } = await measure(setup, `validation/${checkpoint}`, validation, rules, players);
      return {
        checkpoint,
        rollouts,
        validation: { ...means.policy },
        training: summarisePractice(results),
        ...spent(),
      };
    });
    curve.push(point);
    const manifest = {
      format: folders.FORMAT,
      run: run.id,
      base,
      embedder,
      seed,
      rules,
      weights: setup.weights,
    } as const;
    await folders.writeManifest(out, { ...manifest, curve, promoted: winners(curve) });
  }

  const promoted = winners(curve);
  const tasks = { training: training.length, validation: validation.length, heldOut: heldOut.length };
  return { out, checkpoint: promoted[promoted.length - 1], promoted, tasks, curve };
}

/** Splits the tasks in the same way whatever the seed, so that seeds can be compared. */
function split(tasks: Task[]): Record<"training" | "validation" | "heldOut", Task[]> {
  if (tasks.length < 3)
    throw new BethinkError(
      "invalid",
      "Training needs at least 3 tasks: some are kept for validation, and some held out.",
    );
  const training = sample(tasks, tasks.length);
  const take = (share: number): Task[] => training.splice(0, Math.ceil(share * tasks.length));
  return { validation: take(VALIDATION_SHARE), heldOut: take(HELD_OUT_SHARE), training };
}

/** Lists each group's task, by round and then by update. Each pass over the tasks is shuffled anew. */
function schedule(tasks: Task[], { seed, rollouts, batch, checkpoints }: Plan): Task[][][] {
  const groups = Math.ceil(rollouts / GROUP_SIZE);
  const order = Array.from({ length: Math.ceil(groups / tasks.length) }, (_, pass) =>
    sample(tasks, groups - pass * tasks.length, seededStream(seed, "order", pass)),
  ).flat();
  const batches = chunksOf(order, batch);
  return chunksOf(batches, Math.ceil(batches.length / checkpoints));
}

function winners(curve: folders.Point[]): number[] {
  return curve
    .filter(({ validation }, place) =>
      curve.slice(0, place).every((earlier) => validation.reward > earlier.validation.reward),
    )
    .map(({ checkpoint }) => checkpoint);
}

function summarisePractice(results: PracticeResult[]): folders.Point["training"] {
  if (results.length === 0) return null;
  const updates = results.flatMap(({ update }) => update ?? []);
  const average = (name: keyof (typeof updates)[number]): number =>
    mean(updates.map((update) => update[name])) || 0;
  return {
    reward: mean(results.map(({ reward }) => reward).filter(Number.isFinite)) || 0,
    groups: results.reduce((sum, { groups }) => sum + groups, 0),
    skipped: results.reduce((sum, { skipped }) => sum + skipped, 0),
    kl: average("kl"),
    advantaged: average("advantaged"),
    disadvantaged: average("disadvantaged"),
  };
}

function stopwatch(): () => Pick<folders.Point, "cpuSeconds" | "seconds"> {
  const [cpu, start] = [process.cpuUsage(), performance.now()];
  return () => {
    const { user, system } = process.cpuUsage(cpu);
    return { cpuSeconds: (user + system) / 1e6, seconds: (performance.now() - start) / 1e3 };
  };
}
