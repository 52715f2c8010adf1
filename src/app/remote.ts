import { Readable } from "node:stream";
import { fetch } from "undici";
import type { Stream } from "../core/batches.ts";
import { BethinkError, messageOf } from "../core/errors.ts";
import { personId } from "../core/private-scopes.ts";
import { readJsonLines } from "../formats/json-lines.ts";
import { proxyRouter } from "../models/network.ts";
import { type Caller, reaches } from "../operations/caller.ts";
import type { Call } from "../operations/operation.ts";
import type { Watch } from "../runs/run.ts";
import type { Config } from "../services/config.ts";
import { findPersonSecret } from "../services/person.ts";
import { type Event, errorOf, JSON_LINES, PERSON_HEADER } from "./wire.ts";

interface Server {
  url: string;
  key: string;
  /** It is looked up for each request, because it may be made after the connection. */
  personSecret(): string | undefined;
}

/** Connects to a server. Calls `whoami` first, so that a wrong URL or key fails in `open`. */
export async function connect(config: Config): Promise<{ call: Call; reaches(scope: string): boolean }> {
  const { store: url, key } = config;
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
  const server = { url: url.replace(/\/+$/, ""), key, personSecret: () => findPersonSecret(config) };
  const caller = (await readResult(requestEvents(server, "whoami", {}), {})) as Caller;
  return {
    call: callOn(server),
    reaches(scope) {
      const secret = server.personSecret();
      return reaches({ ...caller, person: secret && personId(secret) }, scope);
    },
  };
}

function callOn(server: Server): Call {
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
  { url, key, personSecret }: Server,
  name: string,
  input: Record<string, unknown>,
  { signal, detach }: Watch = {},
): AsyncGenerator<Event> {
  const { query, type, body } = encode(input);
  const person = personSecret();
  const headers = {
    authorization: `Bearer ${key}`,
    accept: JSON_LINES,
    "content-type": type,
    ...(person && { [PERSON_HEADER]: person }),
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
