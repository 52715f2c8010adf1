import type { ChatMessage, ChatReply, ToolDescription } from "../../models/chat/types.ts";
import type { Chat } from "../../runs/chat.ts";
import type { Steps } from "../../runs/steps.ts";
import { callTool, type Tool, type ToolResult } from "./tool.ts";

export type Turn = Pick<ChatReply, "text" | "toolCalls" | "reasoning">;

/** Chooses the next turn: a chat model, or any other policy. `key` is the turn's place in the journal. */
export type Decide = (key: string, messages: ChatMessage[], tools: ToolDescription[]) => Promise<Turn>;

/** Where the loop keeps its messages. What it shows may be less than what it was given. */
export interface Transcript {
  add(message: ChatMessage): void;
  view(): ChatMessage[] | Promise<ChatMessage[]>;
}

export interface Loop {
  steps: Steps;
  /** Unique in the run. */
  key: string;
  decide: Decide;
  tools: Tool[];
  transcript: Transcript;
  maxTurns: number;
  /** Said to a model that calls no tool. Without it, such a turn ends the loop. */
  reminder?: string;
}

export interface Ending {
  by: "reply" | "tool" | "limit";
  /** The last reply, or the result of the tool that ended the loop. */
  text: string;
  turns: number;
}

/**
 * Lets a policy call tools until it replies, a tool ends the loop, or the turns run out. On a resume every
 * tool is called again, to rebuild its state, but the policy is shown the result from the journal.
 */
export async function runLoop(loop: Loop): Promise<Ending> {
  const { key, decide, tools, transcript, maxTurns, reminder } = loop;
  const described = tools.map(({ name, description, parameters }) => ({ name, description, parameters }));
  for (let turns = 1; turns <= maxTurns; turns++) {
    const { text, toolCalls, reasoning } = await decide(
      `${key}/${turns}`,
      await transcript.view(),
      described,
    );
    if (text !== "" || toolCalls.length > 0)
      transcript.add({ role: "assistant", content: text, toolCalls, reasoning });
    if (toolCalls.length === 0) {
      if (reminder === undefined) return { by: "reply", text, turns };
      transcript.add({ role: "user", content: reminder });
    }
    const last = await callEach(loop, `${key}/${turns}`, toolCalls);
    if (last?.ends) return { by: "tool", text: last.text, turns };
  }
  return { by: "limit", text: "", turns: maxTurns };
}

/**
 * Calls the tools in order. Calls after one that ends the loop are skipped, but still get a result, because
 * providers require one.
 */
async function callEach(
  { steps, tools, transcript }: Loop,
  key: string,
  calls: Turn["toolCalls"],
): Promise<ToolResult | undefined> {
  let last: ToolResult | undefined;
  for (const [place, call] of calls.entries()) {
    let content = "Not called: the work had ended.";
    if (!last?.ends) {
      const fresh = await callTool(tools, call);
      last = await steps.step(`${key}/result/${place}`, () => fresh);
      content = last.text;
    }
    transcript.add({ role: "tool", callId: call.id, name: call.name, content });
  }
  return last;
}

/** A transcript that adds to an array, and shows all of it. */
export function transcriptOf(messages: ChatMessage[]): Transcript {
  return { add: (message) => messages.push(message), view: () => [...messages] };
}

/** A chat model that calls tools in its provider's own way. */
export function byToolCalls(chat: Chat, maxTokens?: number): Decide {
  return (key, messages, tools) => chat.reply(key, { messages, tools, maxTokens });
}
