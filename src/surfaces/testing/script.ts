/** A server of OpenAI's Chat Completions protocol that says only what it is told to. */
import { estimateTokens } from "../../models/chat/types.ts";

export interface ScriptedRequest {
  model: string;
  messages: { role: string; content: string }[];
  /** All the messages' text, for a script to match on. */
  prompt: string;
  /** The names of the tools on offer. */
  tools: string[];
  headers: Record<string, string>;
}

/** Text, JSON or tool calls; or a `Response`, to script a failure or a malformed reply. */
export type ScriptedReply =
  string | { json: unknown } | { text?: string; calls: { name: string; input: unknown }[] } | Response;

/** Replies in order, or a function that makes each. A request that has no reply is refused. */
export type Script =
  | ScriptedReply[]
  | ((
      request: ScriptedRequest,
      index: number,
    ) => ScriptedReply | undefined | Promise<ScriptedReply | undefined>);

interface Body {
  model: string;
  messages: { role: string; content: string | { text?: string }[] | null }[];
  tools?: { function: { name: string } }[];
  stream?: boolean;
}

/** Answers by the script, and adds each request to `requests`. */
export function responderFor(
  script: Script,
  requests: ScriptedRequest[],
): (request: Request) => Promise<Response> {
  return async (received) => {
    if (received.method === "GET") return Response.json({ object: "list", data: [] });
    const body = (await received.json()) as Body;
    const request = parseRequest(body, received.headers);
    const index = requests.push(request) - 1;
    const reply = await (Array.isArray(script) ? script[index] : script(request, index));
    if (reply instanceof Response) return reply;
    if (reply === undefined) {
      return Response.json(
        { error: { message: `Request ${index + 1} is not in the script.` } },
        { status: 400 },
      );
    }
    return (body.stream ? respondStreamed : respondWhole)(buildOutcome(reply, request, index));
  };
}

function parseRequest({ model, messages: given, tools = [] }: Body, headers: Headers): ScriptedRequest {
  const messages = given.map(({ role, content }) => ({
    role,
    content: Array.isArray(content) ? content.map(({ text }) => text).join("\n") : (content ?? ""),
  }));
  return {
    model,
    messages,
    prompt: messages.map(({ content }) => content).join("\n\n"),
    tools: tools.map((tool) => tool.function.name),
    headers: Object.fromEntries(headers),
  };
}

interface Outcome {
  content: string;
  calls: object[] | undefined;
  usage: Record<string, number>;
}

function buildOutcome(
  reply: Exclude<ScriptedReply, Response>,
  { prompt }: ScriptedRequest,
  index: number,
): Outcome {
  const { text = "", calls = undefined } =
    typeof reply === "string"
      ? { text: reply }
      : "json" in reply
        ? { text: JSON.stringify(reply.json) }
        : reply;
  return {
    content: text,
    calls: calls?.map(({ name, input }, place) => ({
      index: place,
      id: `call_${index}_${place}`,
      type: "function",
      function: { name, arguments: typeof input === "string" ? input : JSON.stringify(input) },
    })),
    usage: { prompt_tokens: estimateTokens(prompt), completion_tokens: estimateTokens(reply) },
  };
}

function respondWhole({ content, calls, usage }: Outcome): Response {
  const message = { role: "assistant", content, tool_calls: calls };
  return Response.json({
    choices: [{ index: 0, message, finish_reason: calls ? "tool_calls" : "stop" }],
    usage,
  });
}

/** A few characters at a time, so that words and citations arrive in parts. */
function respondStreamed({ content, calls, usage }: Outcome): Response {
  const pieces = (content.match(/.{1,3}/gsu) ?? []).map((piece) => ({
    choices: [{ index: 0, delta: { content: piece } }],
  }));
  const last = { index: 0, delta: { tool_calls: calls }, finish_reason: calls ? "tool_calls" : "stop" };
  const events = [...pieces, { choices: [last], usage }].map((event) => `data: ${JSON.stringify(event)}\n\n`);
  return new Response(`${events.join("")}data: [DONE]\n\n`, {
    headers: { "content-type": "text/event-stream" },
  });
}
