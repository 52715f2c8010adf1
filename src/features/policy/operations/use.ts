import * as z from "zod/mini";
import { BethinkError } from "../../../core/errors.ts";
import { name, optional, path, scope, text } from "../../../operations/fields.ts";
import { operation } from "../../../operations/operation.ts";
import { texts } from "../../agent/operations.ts";
import { RULES } from "../defaults.ts";
import { renderAdoption, renderDismissal, renderPromotion, renderRollback } from "../render.ts";
import { share } from "./inputs.ts";

const folder = path.check(z.describe("The policy's folder."));

export const rollBackPolicy = operation({
  name: "policy-rollback",
  description: "Makes the checkpoint that was promoted before the current one the folder's policy again.",
  input: z.strictObject({ policy: folder }),
  access: "write",
  local: true,
  handle: async ({ policy }) => (await import("../folder.ts")).rollBack(policy),
  command: {
    usage: "policy rollback <policy>",
    summary: "go back to the checkpoint that was promoted before",
    store: "unused",
  },
  print: renderRollback,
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
  command: {
    usage: "policy use <policy>",
    summary: "have a policy decide what fit keeps and what is promoted, in this scope",
    store: "create",
  },
  print: renderAdoption,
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
  command: { usage: "policy off", summary: "go back to plain recency in this scope", store: "empty" },
  print: renderDismissal,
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
    const { loadPolicy } = await import("../models.ts");
    const { promote } = await import("../promote.ts");
    const policy = await loadPolicy(services, scope);
    if (!policy)
      throw new BethinkError(
        "not_found",
        `The scope ${JSON.stringify(scope)} uses no policy. Choose one with \`bethink policy use\`.`,
      );
    return promote(services, policy, { scope, thread, room });
  },
  command: {
    usage: "policy promote <thread>",
    summary: "keep what the policy chooses of a conversation as long-term notes",
    store: "fail",
  },
  print: renderPromotion,
});

export const weighTexts = operation({
  name: "context-weights",
  description:
    "Says how much the scope's policy wants to keep each text for a question, as `fit` asks it: the higher, the " +
    "more. The weights are null where no policy is in use.",
  input: z.strictObject({ scope, texts, question: text }),
  access: "read",
  async handle({ scope, texts, question }, { services }): Promise<{ weights: number[] | null }> {
    const { loadPolicy } = await import("../models.ts");
    const { weighing } = await import("../compact/conversation.ts");
    const policy = await loadPolicy(services, scope);
    return { weights: (policy && (await weighing(policy)(texts, question))) ?? null };
  },
});
