/** The inputs of the policy's runs. */

import * as z from "zod/mini";
import { LIMITS } from "../../../core/limits.ts";
import { localOnly, name, optional, path, scope } from "../../../operations/fields.ts";
import { runFields } from "../../../services/chat-choice.ts";
import { PLANS, RULES, TRAINER } from "../defaults.ts";

const positive = z.int().check(z.minimum(1));

const weight = z.number().check(z.minimum(0));

export const share = z.number().check(z.positive(), z.maximum(1));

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

export const TRAIN_INPUT = z.strictObject({
  ...episodeFields,
  out: path.check(z.describe("A new folder for the policy and its checkpoints.")),
  base: localOnly(
    optional(
      name,
      "A Hugging Face model or folder to train a LoRA adapter on, in place of the compact policy.",
    ),
  ),
  seed: optional(z.int().check(z.minimum(0)), "Decides the random draws: 1 by default."),
  rollouts: optional(
    positive.check(z.maximum(LIMITS.rollouts)),
    `How many episodes to play: ${byKind("rollouts")}.`,
  ),
  checkpoints: optional(positive, `How many to save: ${byKind("checkpoints")}.`),
  learningRate: optional(z.number().check(z.positive()), `At the start: ${byKind("learningRate")}.`),
  kl: optional(weight, `The weight of the KL penalty: ${byKind("kl")}.`),
});

export const EVALUATE_INPUT = z.strictObject({
  ...episodeFields,
  ...playerFields,
  ablate: optional(z.boolean(), "Also play with a fixed rule in the policy's place, one stage at a time."),
});

export const EXPORT_INPUT = z.strictObject({
  ...episodeFields,
  ...playerFields,
  out: path.check(z.describe("The file to write.")),
});
