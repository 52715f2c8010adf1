import { Readable } from "node:stream";
import { fetch } from "undici";
import type { Stream } from "../core/batches.ts";
import { BethinkError, messageOf } from "../core/errors.ts";
import { readJsonLines } from "../formats/json-lines.ts";
import { proxyRouter } from "../models/network.ts";
import type { Call } from "../operations/operation.ts";
import type { Watch } from "../runs/run.ts";
import { type Event, errorOf, JSON_LINES } from "./wire.ts";

/**
 * Returns a function that calls operations on a server. Calls `whoami` first, so that a wrong URL or key
 * fails in `open`.
 */
export async function connect(url: string, key: string | undefined): Promise<Call> {
  if (!URL.canParse(url) || /@|[?#]/.test(url)) {
    throw new BethinkError(
      "invalid",
      "A server's URL is like https://memory.example.com, with no key in it.",
    );
  }
  if (!key || !/^[\w-]+$/.test(key)) {
    throw new BethinkError(
      "invalid",
      `${url} needs a key from \`bethink keys\`: give \`key\`, or set BETHINK_KEY.`,
    );
  }
  const server = { url: url.replace(/\/+$/, ""), key };
  await readResult(requestEvents(server, "whoami", {}), {});
  return async (operation, input, watch = {}) => {
    const { name, local } = await operation;
    if (local)
      throw new BethinkError(
        "forbidden",
        `${name} needs the store itself. It does not work through a server.`,
      );
    return readResult(requestEvents(server, name, input, watch), watch) as never;
  };
}

async function readResult(events: AsyncGenerator<Event>, watch: Watch): Promise<unknown> {
  for (let next = await events.next(); !next.done; next = await events.next()) {
    const event = next.value;
    if (event.progress) watch.onProgress?.(event.progress);
    if (event.run) watch.onRun?.(event.run);
    if (event.text) watch.onText?.(event.text);
    if ("item" in event) return readItems(event.item, events);
    if ("result" in event) {
      // Reading to the end leaves the connection open for the next call.
      await events.next();
      return event.result;
    }
  }
  return undefined;
}

async function* readItems(first: unknown, rest: AsyncGenerator<Event>): AsyncGenerator<unknown> {
  yield first;
  for await (const event of rest) if ("item" in event) yield event.item;
}

/** Throws the server's error, or one of its own if the reply does not reach its result. */
async function* requestEvents(
  { url, key }: { url: string; key: string },
  name: string,
  input: Record<string, unknown>,
  { signal, detach }: Watch = {},
): AsyncGenerator<Event> {
  const { query, type, body } = encode(input);
  const headers = {
    authorization: `Bearer ${key}`,
    accept: JSON_LINES,
    "content-type": type,
    ...(detach && { prefer: "respond-async" }),
  };
  let last: Event = {};
  try {
    const init = {
      method: "POST",
      headers,
      body,
      signal,
      duplex: "half",
      redirect: "error",
      dispatcher: proxyRouter,
    } as const;
    const response = await fetch(`${url}/v1/${name}${query}`, init);
    if (!response.body || !response.headers.get("content-type")?.includes("json")) {
      throw new Error(`it gave status ${response.status}, and no JSON`);
    }
    for await (const { value } of readJsonLines(Readable.fromWeb(response.body), "its reply")) {
      last = value as Event;
      if (last.error) break;
      yield last;
    }
    if (!last.error && !("result" in last)) throw new Error("its reply broke off");
  } catch (error) {
    signal?.throwIfAborted();
    const cause = (error as Error).cause ?? error;
    if (cause instanceof BethinkError) throw cause;
    throw new BethinkError("unavailable", `The call to ${url} failed: ${messageOf(cause)}`, { cause });
  }
  if (last.error) throw errorOf(last.error);
}

/** An import's records are streamed, and its other fields go in the query. */
function encode({ records, ...fields }: Record<string, unknown>): {
  query: string;
  type: string;
  body: string | AsyncIterable<Uint8Array>;
} {
  if (records === undefined) return { query: "", type: "application/json", body: JSON.stringify(fields) };
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  const query = `?${new URLSearchParams(given as [string, string][])}`;
  return { query, type: JSON_LINES, body: encodeLines(records as Stream<unknown>) };
}

async function* encodeLines(records: Stream<unknown>): AsyncGenerator<Uint8Array> {
  for await (const record of records) yield Buffer.from(`${JSON.stringify(record)}\n`);
}
