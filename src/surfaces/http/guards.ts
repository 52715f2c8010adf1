import { isIP } from "node:net";
import type { MiddlewareHandler } from "hono";
import { PERSON_HEADER } from "../../app/wire.ts";
import { personId } from "../../core/private-scopes.ts";
import type { Key } from "../../features/keys/keys.ts";
import type { Env } from "./env.ts";
import { Refusal } from "./failures.ts";

const MINUTE_MS = 60_000;

/** Blocks cross-site requests and DNS rebinding by checking the Host and Origin headers. */
export function checkHostAndOrigin(hosts: string[], origins: string[]): MiddlewareHandler<Env> {
  const names = new Set(["localhost", ...hosts.map((host) => host.toLowerCase())]);
  return (c, next) => {
    const host = c.req.header("host")?.toLowerCase() ?? "";
    const name = host.replace(/:\d+$/, "").replace(/^\[(.*)\]$/, "$1");
    if (!names.has(name) && !isIP(name)) {
      throw new Refusal(
        403,
        "forbidden",
        "The server does not go by this host name. Start it with --allow-host.",
      );
    }
    const origin = c.req.header("origin");
    if (origin !== undefined && ![`http://${host}`, `https://${host}`, ...origins].includes(origin)) {
      throw new Refusal(
        403,
        "forbidden",
        "Pages of this origin may not call the server. Start it with --allow-origin.",
      );
    }
    return next();
  };
}

export function requireKey(keyOf: (secret: string) => Promise<Key | undefined>): MiddlewareHandler<Env> {
  return async (c, next) => {
    const secret = /^Bearer +(\S+)$/i.exec(c.req.header("authorization") ?? "")?.[1];
    const key = secret && (await keyOf(secret));
    if (!key) {
      c.header("WWW-Authenticate", "Bearer");
      const problem = secret ? "The key is unknown or revoked." : "Send a key, as Authorization: Bearer KEY.";
      throw new Refusal(401, "forbidden", problem);
    }
    c.set("keyId", key.id);
    const { access, scopes, prefixes } = key;
    const person = c.req.header(PERSON_HEADER);
    c.set("caller", { access, scopes, prefixes, local: false, person: person && personId(person) });
    await next();
  };
}

export function limitRate(perMinute: number): MiddlewareHandler<Env> {
  const counts = new Map<string | undefined, number>();
  let endsAt = 0;
  return (c, next) => {
    if (Date.now() >= endsAt) {
      counts.clear();
      endsAt = Date.now() + MINUTE_MS;
    }
    const count = (counts.get(c.get("keyId")) ?? 0) + 1;
    counts.set(c.get("keyId"), count);
    if (count <= perMinute) return next();
    c.header("Retry-After", String(Math.ceil((endsAt - Date.now()) / 1000)));
    throw new Refusal(429, "unavailable", `A key may make ${perMinute} requests a minute.`);
  };
}
