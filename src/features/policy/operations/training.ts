import * as z from "zod/mini";
import { BethinkError } from "../../../core/errors.ts";
import { LIMITS } from "../../../core/limits.ts";
import { localOnly, name, optional, path, scope } from "../../../operations/fields.ts";
import { operation } from "../../../operations/operation.ts";
import { runFields } from "../../../services/chat-choice.ts";
import { PLANS, RULES, TRAINER } from "../defaults.ts";
import type { Evaluation } from "../evaluate.ts";
import type { Exported } from "../export.ts";
import type * as policyJobs from "../start-runs.ts";
import type { Training } from "../train.ts";

const jobs = (): Promise<typeof policyJobs> => import("../start-runs.ts");
const positive = z.int().check(z.minimum(1));
const weight = z.number().check(z.minimum(0));
const share = z.number().check(z.positive(), z.maximum(1));
const folder = path.check(z.describe("The policy's folder."));
const byKind = (setting: keyof typeof PLANS.compact): string =>
  `${PLANS.compact[setting]} by default, or ${PLANS.language[setting]} for a language model`;

const episodeFields = {
  scope,
  tasks: path.check(z.describe("A file of tasks: HotpotQA's JSON, or your own.")),
  limit: optional(positive, "At most this many tasks, drawn evenly and the same each time."),
  room: optional(share, `The store has room for this share of the text: ${RULES.room} by default.`),
  window: optional(positive, `A context of more tokens has overflowed: ${RULES.window} by default.`),
  distractors: optional(
    z.int().check(z.minimum(0)),
    `How many arrive in stage 2: ${RULES.distractors} by default.`,
  ),
  weights: optional(
    z.strictObject({ task: weight, context: weight, memory: weight }),
    "The weights of the reward's task, context and memory terms: a third each by default.",
  ),
  score: optional(
    z.enum(["facts", "f1", "judge"]),
    "The task term. By default judge if this call names one, f1 if it names a model, and else facts.",
  ),
  trainer: localOnly(optional(name, `The program that runs a language policy: ${TRAINER} by default.`)),
  ...runFields,
};

const playerFields = {
  policy: optional(path, "The policy's folder. Its rules and weights are then the defaults."),
  play: optional(
    z.literal(true),
    "In place of a policy, the chat model of the actor role plays through the tools.",
  ),
};

export const trainPolicy = operation({
  name: "policy-train",
  description:
    "Trains a memory policy by step-wise GRPO. Its rollouts play in scratch stores, and change no memory here.",
  input: z.strictObject({
    ...episodeFields,
    out: path.check(z.describe("A new folder for the policy and its checkpoints.")),
    base: localOnly(
      optional(
        name,
        "A Hugging Face model or folder to train a LoRA adapter on, in place of the compact policy.",
      ),
    ),
    seed: optional(z.int().check(z.minimum(0)), "1 by default."),
    rollouts: optional(
      positive.check(z.maximum(LIMITS.rollouts)),
      `How many episodes to play: ${byKind("rollouts")}.`,
    ),
    checkpoints: optional(positive, `How many to save: ${byKind("checkpoints")}.`),
    learningRate: optional(z.number().check(z.positive()), `At the start: ${byKind("learningRate")}.`),
    kl: optional(weight, `The weight of the KL penalty: ${byKind("kl")}.`),
  }),
  access: "write",
  local: true,
  handle: async (input, context): Promise<Training & { run: string }> =>
    (await jobs()).trainJob(input, context),
});

export const evaluatePolicy = operation({
  name: "policy-eval",
  description:
    "Plays each task greedily with a policy and with baselines that have the same information and actions.",
  input: z.strictObject({
    ...episodeFields,
    ...playerFields,
    ablate: optional(z.boolean(), "Also play with a fixed rule in the policy's place, one stage at a time."),
  }),
  access: "write",
  local: true,
  handle: async (input, context): Promise<Evaluation & { run: string }> =>
    (await jobs()).evaluateJob(input, context),
});

export const exportPolicySteps = operation({
  name: "policy-export",
  description:
    "Plays a group of rollouts for each task, and writes every step with its advantage as JSON Lines.",
  input: z.strictObject({
    ...episodeFields,
    ...playerFields,
    out: path.check(z.describe("The file to write.")),
  }),
  access: "write",
  local: true,
  handle: async (input, context): Promise<Exported & { run: string }> =>
    (await jobs()).exportJob(input, context),
});

export const rollBackPolicy = operation({
  name: "policy-rollback",
  description: "Makes the checkpoint that was promoted before the current one the folder's policy again.",
  input: z.strictObject({ policy: folder }),
  access: "write",
  local: true,
  handle: async ({ policy }) => (await import("../folder.ts")).rollBack(policy),
});

export const usePolicy = operation({
  name: "policy-use",
  description:
    "Has a compact policy decide what `fit` keeps and what is promoted to notes in a scope. It is refused if it " +
    "loses to plain recency on held-out conversations.",
  input: z.strictObject({
    scope,
    policy: folder,
    conversations: optional(path, "A file of tasks to try it on, in place of those that training held out."),
  }),
  access: "write",
  local: true,
  async handle(input, { services }) {
    const { policyEmbedder } = await import("../models.ts");
    const { adopt } = await import("../use.ts");
    return adopt(services.database, await policyEmbedder(services), input);
  },
});

export const stopUsingPolicy = operation({
  name: "policy-off",
  description: "Goes back to plain recency in a scope.",
  input: z.strictObject({ scope }),
  access: "write",
  async handle({ scope }, { services }) {
    const { dismiss } = await import("../use.ts");
    return { wasInUse: await dismiss(services.database, scope) };
  },
});

export const promoteThread = operation({
  name: "policy-promote",
  description:
    "Has the scope's policy choose sentences of a conversation to keep as long-term notes, each citing its " +
    "message. The conversation stays as it is.",
  input: z.strictObject({
    scope,
    thread: name.check(z.describe("The conversation.")),
    room: optional(share, `The notes take at most this share of its text: ${RULES.room} by default.`),
  }),
  access: "write",
  async handle({ scope, thread, room = RULES.room }, { services }) {
    const { policyOf } = await import("../models.ts");
    const { promote } = await import("../promote.ts");
    const policy = await policyOf(services, scope);
    if (!policy)
      throw new BethinkError(
        "not_found",
        `The scope ${JSON.stringify(scope)} uses no policy. Choose one with \`bethink policy use\`.`,
      );
    return promote(services, policy, { scope, thread, room });
  },
});
