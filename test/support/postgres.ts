import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { onTestFinished } from "vitest";

/** A server on which the tests may make databases. With one, every scratch store is kept there. */
export const POSTGRES = process.env.TEST_POSTGRES_URL;

export async function query(url, sql, values?) {
  const client = new (await import("pg")).default.Client(url).on("error", () => undefined);
  await client.connect();
  try {
    return (await client.query(sql, values)).rows;
  } finally {
    await client.end();
  }
}

/** The URL of an empty database, which is dropped when the test ends. */
export async function scratchDatabase() {
  const name = `bethink_test_${randomUUID().replaceAll("-", "")}`;
  await query(POSTGRES, `CREATE DATABASE ${name}`);
  onTestFinished(async () => void (await query(POSTGRES, `DROP DATABASE ${name} WITH (FORCE)`)));
  return Object.assign(new URL(POSTGRES), { pathname: name }).href;
}

/** A connection that is closed when the test ends. */
export async function connect(url) {
  const client = new (await import("pg")).default.Client(url).on("error", () => undefined);
  await client.connect();
  onTestFinished(() => client.end());
  return client;
}

export async function hasPgvector() {
  const recent =
    "SELECT FROM pg_available_extensions WHERE name = 'vector' AND default_version !~ '^0\\.[0-7]\\.'";
  return (await query(POSTGRES, recent)).length > 0;
}

/** All that a backup made now would hold. */
export function dumpOf(url) {
  return execFileSync("pg_dump", [url], { encoding: "utf8", maxBuffer: 2 ** 30 });
}
