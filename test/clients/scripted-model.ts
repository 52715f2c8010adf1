/** A model server on loopback that speaks the streaming APIs of Anthropic, OpenAI (Responses) and Gemini. */
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/**
 * Starts the server. `model.script(...turns)` queues the answers to the requests that offer tools: each is `{ text }` or
 * `{ tool, input }`, with `tokens` to report a full context. Other requests, such as for a title, get `model.otherwise`.
 */
export async function scriptedModel() {
  const turns = [];
  const model = {
    url: "",
    /** Each is `{ path, body }`. */
    requests: [],
    otherwise: (_body) => ({ text: "OK." }),
    script: (...more) => void turns.push(...more),
  };
  const server = createServer(async (request, response) => {
    const [path] = request.url.split("?");
    const stream = APIS.find(([pattern]) => pattern.test(path))?.[1];
    if (!stream) return void response.writeHead(404).end();
    const body = await json(request);
    model.requests.push({ path, body });
    const events = stream((offersTools(body) && turns.shift()) || model.otherwise(body));
    if (path.endsWith(":generateContent")) return void response.end(JSON.stringify(events[0]));
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events)
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  model.url = `http://127.0.0.1:${server.address().port}`;
  return model;
}

export function offersTools({ tools = [] }) {
  return tools.some(({ functionDeclarations }) => functionDeclarations?.length !== 0);
}

const APIS = [
  [/\/messages$/, anthropic],
  [/\/responses$/, openai],
  [/:(streamG|g)enerateContent$/, gemini],
];

function anthropic({ text, tool, input, tokens = 10 }) {
  const usage = { input_tokens: tokens, output_tokens: 5 };
  const message = { id: `msg_${randomUUID()}`, type: "message", role: "assistant", model: "scripted" };
  const [block, delta] = tool
    ? [
        { type: "tool_use", id: `toolu_${randomUUID()}`, name: tool, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(input) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text },
      ];
  return [
    { type: "message_start", message: { ...message, content: [], usage } },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

function openai({ text, tool, namespace, input, tokens = 10 }) {
  const id = randomUUID();
  const item = tool
    ? { type: "function_call", call_id: id, name: tool, namespace, arguments: JSON.stringify(input) }
    : { type: "message", role: "assistant", id, content: [{ type: "output_text", text }] };
  const usage = { input_tokens: tokens, output_tokens: 5, total_tokens: tokens + 5 };
  return [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id, usage } },
  ];
}

function gemini({ text, tool, input, tokens = 10 }) {
  const parts = [tool ? { functionCall: { name: tool, args: input } } : { text }];
  const usageMetadata = { promptTokenCount: tokens, candidatesTokenCount: 5, totalTokenCount: tokens + 5 };
  return [{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }], usageMetadata }];
}
