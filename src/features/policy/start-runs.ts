/** Wires the policy's runs to a store's models, and to the scratch stores that rollouts play in. */
import type * as z from "zod/mini";
import { BethinkError } from "../../core/errors.ts";
import { sample } from "../../core/statistics.ts";
import { asRun } from "../../operations/as-run.ts";
import { OWNER } from "../../operations/caller.ts";
import { type Context, callAs } from "../../operations/operation.ts";
import type { Run } from "../../runs/run.ts";
import type { Chats } from "../../services/chats.ts";
import { openServices, type Services } from "../../services/services.ts";
import { history, recall } from "../memories/operations/read.ts";
import { remember, retire } from "../memories/operations/write.ts";
import { PLANS, RULES, TRAINER, WEIGHTS } from "./defaults.ts";
import { chatPlayer } from "./episode/chat-player.ts";
import { menuPlayer } from "./episode/menu-player.ts";
import type { Player } from "./episode/player.ts";
import type { Rules } from "./episode/scenario.ts";
import { type Evaluation, evaluate } from "./evaluate.ts";
import { type Exported, exportSteps } from "./export.ts";
import { currentOf, type Manifest, readManifest } from "./folder.ts";
import { chooserOf, type Learner } from "./learner.ts";
import { Learners } from "./learners.ts";
import { policyEmbedder } from "./models.ts";
import type { EVALUATE_INPUT, EXPORT_INPUT, TRAIN_INPUT } from "./operations/inputs.ts";
import type { Random } from "./random.ts";
import type { EpisodeSetup } from "./rollouts.ts";
import { readTasks, type Task } from "./tasks.ts";
import { type Training, train } from "./train.ts";

type TrainInput = z.output<typeof TRAIN_INPUT>;
type EvaluateInput = z.output<typeof EVALUATE_INPUT>;
type ExportInput = z.output<typeof EXPORT_INPUT>;
type Job<Result> = Promise<Result & { run: string }>;

interface Setting {
  run: Run;
  chats: Chats;
  setup: EpisodeSetup;
  learners: Learners;
  tasks: Task[];
  rules: Rules;
}

export function trainJob(input: TrainInput, context: Context): Job<Training> {
  const { out, base = null, seed = 1 } = input;
  const usual = PLANS[base === null ? "compact" : "language"];
  const {
    rollouts = usual.rollouts,
    checkpoints = usual.checkpoints,
    learningRate = usual.learningRate,
    kl = usual.kl,
  } = input;
  const plan = { out, base, seed, rollouts, checkpoints, learningRate, kl, batch: usual.batch };
  return asPolicyRun(
    "policy-train",
    input,
    context,
    undefined,
    async ({ run, setup, learners, tasks, rules }) =>
      train(run, setup, await learners.untrained(plan), tasks, { ...plan, rules }),
  );
}

export async function evaluateJob(input: EvaluateInput, context: Context): Job<Evaluation> {
  const saved = await savedPolicyIn(input);
  return asPolicyRun("policy-eval", input, context, saved?.manifest, async (setting) => {
    const { run, chats, setup, learners, tasks, rules } = setting;
    const subject = saved
      ? {
          policy: chooserOf(await saved.open(learners)),
          untrained: chooserOf(await learners.untrained(saved.manifest)),
          ablate: input.ablate ?? false,
        }
      : { policy: chatPlayer(await chats.required("actor")) };
    return evaluate(setup, subject, tasks, rules, run.report);
  });
}

export async function exportJob(input: ExportInput, context: Context): Job<Exported> {
  const saved = await savedPolicyIn(input);
  return asPolicyRun("policy-export", input, context, saved?.manifest, async (setting) => {
    const { run, chats, setup, learners, tasks, rules } = setting;
    const player = saved ? await saved.open(learners) : chatPlayer(await chats.required("actor"));
    const playerWith = (random: Random): Player =>
      "writes" in player ? player : menuPlayer(chooserOf(player, { luck: () => random, steps: [] }));
    return exportSteps(run, setup, playerWith, { tasks, rules, out: input.out });
  });
}

/** Reads the policy that the input names. Resolves to undefined if a chat model is to play. */
async function savedPolicyIn({
  policy,
  play,
}: EvaluateInput | ExportInput): Promise<
  { manifest: Manifest; open(learners: Learners): Promise<Learner> } | undefined
> {
  if ((policy === undefined) === (play === undefined))
    throw new BethinkError("invalid", "Give either a policy's folder, or play to have a chat model play.");
  if (policy === undefined) return undefined;
  const manifest = await readManifest(policy);
  return { manifest, open: (learners) => learners.saved(policy, manifest, currentOf(manifest)) };
}

async function asPolicyRun<Result extends object>(
  kind: string,
  input: TrainInput | EvaluateInput | ExportInput,
  context: Context,
  trained: Manifest | undefined,
  work: (setting: Setting) => Promise<Result>,
): Job<Result> {
  const { services } = context;
  const usual = trained?.rules ?? RULES;
  const { room = usual.room, window = usual.window, distractors = usual.distractors } = input;
  const { scope, limit, weights = trained?.weights ?? WEIGHTS, score = scoreNamedIn(input) } = input;
  const all = await readTasks(input.tasks);
  const tasks = limit === undefined ? all : sample(all, limit);
  const unmarkable =
    (score !== "facts" || ("play" in input && input.play)) && tasks.find(({ answer }) => answer === null);
  if (unmarkable)
    throw new BethinkError(
      "invalid",
      `The task ${JSON.stringify(unmarkable.question)} has no answer to mark by.`,
    );

  return asRun(context, { scope, kind, input }, async (run, chats) => {
    const embedder = await policyEmbedder(services);
    await run.requireSame("the tasks", tasks);
    await run.requireSame("the embedder", embedder?.id ?? null);
    await run.requireSame("the policy", trained ? [trained.run, currentOf(trained)] : null);
    const answerer = score === "facts" ? undefined : await chats.required("answer");
    const judge = score === "judge" ? await chats.required("judge") : undefined;
    const setup = {
      steps: run,
      weights,
      embedder,
      answerer,
      judge,
      openStore: () => scratchStore(services, embedder),
    };
    const learners = new Learners(setup, input.trainer ?? TRAINER);
    try {
      return await work({ run, chats, setup, learners, tasks, rules: { room, window, distractors } });
    } finally {
      await learners.close();
    }
  });
}

/** Only a model named in the call is used, so thousands of rollouts are never billed to a default model. */
function scoreNamedIn({ model = "none", roles }: Pick<TrainInput, "model" | "roles">): TrainInput["score"] {
  return roles?.judge ? "judge" : (roles?.answer ?? model) === "none" ? "facts" : "f1";
}

async function scratchStore(
  { config }: Services,
  embedder: EpisodeSetup["embedder"],
): ReturnType<EpisodeSetup["openStore"]> {
  // Nothing here outlives a rollout, and a redacted note would no longer match its label.
  const scratch = await openServices(
    { ...config, store: ":memory:", embedder: "none", redact: false },
    { embedder },
  );
  const call = callAs(OWNER, scratch);
  return {
    scope: (scope) => ({
      remember: (text, options) => call(remember, { ...options, scope, text }),
      recall: (query, options) => call(recall, { ...options, scope, query }),
      history: (id) => call(history, { scope, id }),
      retire: (id) => call(retire, { scope, id }),
    }),
    close: scratch.close,
  };
}
