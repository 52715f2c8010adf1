/** Replies in the shapes that providers publish, and a server on loopback that gives them. */
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished, vi } from "vitest";

export const KEY = "sk-test-0123456789abcdef";

export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** `replies` is a list or a function. A reply is a body to send as JSON, or a `Response`. Every key is set. */
export async function providerServer(replies) {
  for (const name of ["OPENAI", "ANTHROPIC", "GOOGLE_GENERATIVE_AI"]) vi.stubEnv(`${name}_API_KEY`, KEY);
  onTestFinished(() => vi.unstubAllEnvs());
  const requests = [];
  const server = createServer(async (incoming, outgoing) => {
    const { url, headers } = incoming;
    const request = { url, headers, body: JSON.parse((await text(incoming)) || "{}") };
    const index = requests.push(request) - 1;
    const reply = await (Array.isArray(replies) ? replies[index] : replies(request, index));
    const response =
      reply instanceof Response ? reply : Response.json(reply ?? {}, { status: reply ? 200 : 418 });
    outgoing.writeHead(response.status, Object.fromEntries(response.headers)).end(await response.text());
  });
  return { server, requests, baseUrl: await listen(server) };
}

export const rejection = (status, error) => Response.json({ error }, { status });

export function completion(message, reason = "stop") {
  return {
    choices: [{ index: 0, message: { role: "assistant", content: null, ...message }, finish_reason: reason }],
  };
}

export function responses(item, more = {}) {
  const usage = { input_tokens: 9, output_tokens: 2 };
  return {
    id: "resp_1",
    object: "response",
    created_at: 1,
    model: "m",
    output: [item].flat(),
    usage,
    ...more,
  };
}

export function said(part) {
  const content = [typeof part === "string" ? { type: "output_text", text: part, annotations: [] } : part];
  return { type: "message", id: "msg_1", role: "assistant", content };
}

export function anthropicMessage(content, reason) {
  return { type: "message", content, stop_reason: reason, usage: { input_tokens: 9, output_tokens: 2 } };
}

export const candidate = (parts, finishReason) => ({
  candidates: [{ content: { role: "model", parts }, finishReason }],
});

export function ollamaReply(message, more = {}) {
  return {
    message: { role: "assistant", content: "", ...message },
    done: true,
    done_reason: "stop",
    ...more,
  };
}
