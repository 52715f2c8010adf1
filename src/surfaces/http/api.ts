import { finished } from "node:stream/promises";
import type { Context, Handler } from "hono";
import { stream } from "hono/streaming";
import { type Event, JSON_LINES } from "../../app/wire.ts";
import { batches } from "../../core/batches.ts";
import { validate } from "../../core/validate.ts";
import { authorise, invoke, type Operation } from "../../operations/operation.ts";
import type { Watch } from "../../runs/run.ts";
import type { Services } from "../../services/services.ts";
import { readInput } from "./bodies.ts";
import type { Env } from "./env.ts";
import { failureOf } from "./failures.ts";
import { once } from "./idempotency.ts";
import { publicView } from "./public-view.ts";

/** Proxies and clients give up on a reply that is silent for long. */
const HEARTBEAT_MS = 15_000;
const ITEMS_A_WRITE = 50;

export function handlerOf(operation: Operation, services: Services): Handler<Env> {
  return async (c) => {
    const input = await readInput(c);
    const detach = /\brespond-async\b/i.test(c.req.header("prefer") ?? "");
    const perform = async (watch: Watch): Promise<unknown> => {
      const result = await idempotently(c, operation, input, services, () =>
        invoke(operation, input, { ...watch, detach, services, caller: c.get("caller") }),
      );
      return isStream(result)
        ? viewEach(operation, result, services)
        : publicView(operation.name, result, services);
    };
    if (c.req.header("accept") === JSON_LINES) return asEvents(c, perform);
    const result = await perform({ signal: c.req.raw.signal });
    return isStream(result) ? asLines(c, (send) => sendEach(c, result, send)) : c.json(result ?? null);
  };
}

/** Runs `work` once per Idempotency-Key. A streamed import skips this, as it never stores duplicates. */
function idempotently(
  c: Context<Env>,
  operation: Operation,
  input: Record<string, unknown>,
  { database }: Services,
  work: () => Promise<unknown>,
): Promise<unknown> {
  const key = c.req.header("idempotency-key");
  const { scope } = input;
  if (!key || operation.access !== "write" || typeof scope !== "string" || isStream(input.records))
    return work();
  authorise(operation, validate(operation.input, input, operation.name), c.get("caller"));
  return once(database, { scope, key: `${c.get("keyId")}/${key}`, request: [operation.name, input] }, work);
}

/** The status is sent before the work is done, so a failure is the last line. */
function asEvents(c: Context<Env>, perform: (watch: Watch) => Promise<unknown>): Response {
  return asLines(c, async (send: (...events: Event[]) => Promise<void>) => {
    const heartbeat = setInterval(send, HEARTBEAT_MS, {});
    const result = await perform({
      signal: c.req.raw.signal,
      onProgress: (progress) => void send({ progress }),
      onRun: ({ id, kind, status }) => void send({ run: { id, kind, status } }),
      onText: (text) => void send({ text }),
    }).finally(() => clearInterval(heartbeat));
    if (!isStream(result)) return send({ result: result ?? null });
    await sendEach(c, result, (...items) => send(...items.map((item) => ({ item }))));
    await send({ result: null });
  });
}

type Send = (...lines: unknown[]) => Promise<void>;

function asLines(c: Context<Env>, write: (send: Send) => Promise<void>): Response {
  c.header("Content-Type", JSON_LINES);
  return stream(c, async (body) => {
    const send: Send = async (...lines) =>
      void (await body.writeln(lines.map((line) => JSON.stringify(line)).join("\n")));
    await write(send).catch((error) => send({ error: failureOf(error, c) }));
    // Ending the reply in the middle of an upload would reset the connection, and lose the error.
    await Promise.allSettled([finished(c.env.incoming.resume())]);
  });
}

async function sendEach(c: Context<Env>, items: AsyncIterable<unknown>, send: Send): Promise<void> {
  for await (const some of batches(items, ITEMS_A_WRITE)) {
    if (c.req.raw.signal.aborted) return;
    await send(...some);
  }
}

async function* viewEach(
  { name }: Operation,
  items: AsyncIterable<unknown>,
  services: Services,
): AsyncGenerator<unknown> {
  for await (const item of items) yield publicView(name, item, services);
}

function isStream(value: unknown): value is AsyncIterable<unknown> {
  return typeof value === "object" && value !== null && Symbol.asyncIterator in value;
}
