import { BethinkError } from "../../core/errors.ts";
import { asData, DATA_NOTICE } from "../../core/prompt.ts";
import { excerpt } from "../../core/text/phrases.ts";
import { withoutBlanks } from "../../core/tool-input.ts";
import { actionLine } from "../../models/chat/text-tools.ts";
import {
  type ChatMessage,
  ContentRefusal,
  readsAsRefusal,
  type ToolDescription,
  withoutReasoning,
} from "../../models/chat/types.ts";
import type { Chat } from "../../runs/chat.ts";
import { byToolCalls, runLoop, transcriptOf } from "../agent/loop.ts";
import { byText } from "../agent/text-protocol.ts";
import type { Tool } from "../agent/tool.ts";
import type { AttemptDetails } from "./attempts.ts";
import type { Environment, Episode, Task } from "./environments/environment.ts";

const RESULT_CHARACTERS = 8_000;
const REMINDER = "Nothing happened, because you called no tool. Call one now.";

export interface Actor {
  chat: Chat;
  /** Whether the model uses its provider's native tool calls, or writes its calls as text. */
  protocol: "tools" | "text";
  maxSteps: number;
}

export interface ActorResult extends Omit<AttemptDetails, "reflection"> {
  steps: number;
  /** Input and output tokens, summed over all the steps. */
  tokens: number;
}

/** One attempt, in a fresh context that holds the environment's instructions, the `briefing` and the task. */
export function act(
  { chat, protocol, maxSteps }: Actor,
  key: string,
  environment: Environment,
  { task, briefing }: { task: Task; briefing: string },
): Promise<ActorResult> {
  return chat.steps.step(key, async () => {
    const episode = await environment.start(task);
    const opening: ChatMessage[] = [
      { role: "system", content: buildInstructions(environment, maxSteps) },
      { role: "user", content: [briefing, `Your task:\n${task.text}`].filter(Boolean).join("\n\n") },
    ];
    const messages = [...opening];
    const meter = metered(chat);
    const ending = await runLoop({
      steps: chat.steps,
      key,
      decide: (protocol === "text" ? byText : byToolCalls)(meter.chat),
      tools: environment.tools.map((described) => bindTool(described, episode)),
      transcript: transcriptOf(messages),
      maxTurns: maxSteps,
      reminder: REMINDER,
    });
    if (onlyRefuses(messages)) throw ContentRefusal.by(chat.name, "it declined in words");
    const { success, feedback } = await episode.verdict();
    const lines = [
      ...messages.slice(opening.length).flatMap(formatMessage),
      feedback && `Feedback: ${feedback}`,
    ];
    return {
      task: task.text,
      outcome: success ? "success" : ending.by === "limit" ? "halted" : "failure",
      trajectory: lines.filter(Boolean).join("\n"),
      steps: ending.turns,
      tokens: meter.tokens,
    };
  });
}

/** A model that declines a task and calls no tool has not attempted it, so it has not failed at it either. */
function onlyRefuses(messages: ChatMessage[]): boolean {
  const replies = messages.filter((message) => message.role === "assistant");
  return (
    replies.every(({ toolCalls }) => !toolCalls?.length) &&
    replies.some(({ content }) => readsAsRefusal(content))
  );
}

/** Describes an environment's instructions and tools for a prompt. */
export function describe({ instructions, tools }: Environment): string {
  const listed = tools.map(({ name, description }) => `- ${name}: ${description}`);
  return asData("environment", [instructions, "Tools:", ...listed].join("\n"));
}

function buildInstructions({ instructions, examples = [] }: Environment, maxSteps: number): string {
  return [
    instructions,
    `You have at most ${maxSteps} steps, each one call of a tool. ${DATA_NOTICE}`,
    ...examples.map((example) => asData("example", example)),
  ].join("\n\n");
}

function bindTool(described: ToolDescription, episode: Episode): Tool {
  const { name, parameters } = described;
  return {
    ...described,
    async run(input) {
      const sent = input?.constructor === Object ? input : {};
      const fields = withoutBlanks(sent, parameters) as Record<string, unknown>;
      const missing = parameters.required?.filter((field) => !Object.hasOwn(fields, field)) ?? [];
      if (missing.length > 0) throw new BethinkError("invalid", `${name} needs ${missing.join(" and ")}.`);
      const given = await episode.call(name, fields);
      const result = typeof given === "string" ? { text: given } : given;
      return { ...result, text: excerpt(result.text, RESULT_CHARACTERS) };
    },
  };
}

/** Formats a message in the style of a worked example. */
function formatMessage(message: ChatMessage): string[] {
  if (message.role !== "assistant") return [`Result: ${message.content.replaceAll("\n", " ")}`];
  return [withoutReasoning(message.content).trim(), ...(message.toolCalls ?? []).map(actionLine)];
}

function metered(chat: Chat): { chat: Chat; tokens: number } {
  const reply: Chat["reply"] = async (key, request) => {
    const replied = await chat.reply(key, request);
    meter.tokens += replied.tokens.input + replied.tokens.output;
    return replied;
  };
  const meter = { chat: { ...chat, reply }, tokens: 0 };
  return meter;
}
