import type { CommandGroup } from "../../../operations/command.ts";
import { HEADINGS, UsageError } from "../../../operations/command.ts";
import { operation } from "../../../operations/operation.ts";
import { judge, withJudge } from "../../../services/chat-choice.ts";
import type { Evaluation } from "../evaluate.ts";
import type { Exported } from "../export.ts";
import { renderEvaluation, renderExport, renderTraining } from "../render.ts";
import type * as policyJobs from "../start-runs.ts";
import type { Training } from "../train.ts";
import { EVALUATE_INPUT, EXPORT_INPUT, TRAIN_INPUT } from "./inputs.ts";

const jobs = (): Promise<typeof policyJobs> => import("../start-runs.ts");

export const policyGroup: CommandGroup = {
  usage: "policy",
  summary: "train a policy that decides what to store and what to keep in context",
  heading: HEADINGS.build,
  examples: [
    "bethink policy train --tasks train.json --out my-policy",
    "bethink policy eval --tasks test.json --policy my-policy",
    "bethink policy use my-policy",
  ],
};

const PLAYING = {
  fields: { judge },
  flags: {
    tasks: "--tasks <file>",
    weights: { spelling: "--weights <task,context,memory>", parse: parseWeights },
    score: false,
  },
  store: "create",
} as const;

export const trainPolicy = operation({
  name: "policy-train",
  description:
    "Trains a memory policy by step-wise GRPO. Its rollouts play in scratch stores, and change no memory here.",
  input: TRAIN_INPUT,
  access: "write",
  local: true,
  handle: async (input, context): Promise<Training & { run: string }> =>
    (await jobs()).trainJob(input, context),
  resumable: true,
  command: {
    usage: "policy train",
    summary: "train a policy by step-wise GRPO",
    ...PLAYING,
    prepare: withJudge,
  },
  print: renderTraining,
});

export const evaluatePolicy = operation({
  name: "policy-eval",
  description:
    "Plays each task greedily with a policy and with baselines that have the same information and actions.",
  input: EVALUATE_INPUT,
  access: "write",
  local: true,
  handle: async (input, context): Promise<Evaluation & { run: string }> =>
    (await jobs()).evaluateJob(input, context),
  resumable: true,
  command: {
    usage: "policy eval",
    summary: "measure a policy beside its baselines",
    ...PLAYING,
    prepare: withPlayer,
  },
  print: renderEvaluation,
});

export const exportPolicySteps = operation({
  name: "policy-export",
  description:
    "Plays a group of rollouts for each task, and writes every step with its advantage as JSON Lines.",
  input: EXPORT_INPUT,
  access: "write",
  local: true,
  handle: async (input, context): Promise<Exported & { run: string }> =>
    (await jobs()).exportJob(input, context),
  resumable: true,
  command: {
    usage: "policy export",
    summary: "write steps with their advantages as JSON Lines",
    ...PLAYING,
    prepare: withPlayer,
  },
  print: renderExport,
});

function withPlayer<Given extends { policy?: string; play?: true; judge?: string }>(given: Given): Given {
  if (!given.policy === !given.play)
    throw new UsageError("give either --policy <folder>, or --play with --model");
  return withJudge(given);
}

function parseWeights(text: string): Record<"task" | "context" | "memory", number> {
  const [task, context, memory, ...more] = text.split(",").map(Number.parseFloat);
  if (memory !== undefined && more.length === 0) return { task, context, memory };
  throw new UsageError("It must be three numbers, such as 0.5,0.25,0.25.");
}
