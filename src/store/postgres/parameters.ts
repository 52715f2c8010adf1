import { hexDigest } from "../../core/digest.ts";

export interface Statement {
  /** The name that it is prepared under, on each connection. */
  name: string;
  text: string;
  bind(parameters: unknown[]): unknown[];
}

const statementCache = new Map<string, Statement>();

/** Turns the placeholders `?` and `:name` into Postgres's `$1`, `$2` and so on. The rest of the SQL is unchanged. */
export function numberParameters(sql: string): Statement {
  const cached = statementCache.get(sql);
  if (cached) return cached;
  const names: (string | undefined)[] = [];
  const text = sql.replace(/\?|:(\w+)/g, (_, name) => `$${names.push(name)}`);
  const bind = (parameters: unknown[]): unknown[] => {
    const given = parameters.flat();
    return names.map((name, place) =>
      encode(name ? (given[0] as Record<string, unknown>)[name] : given[place]),
    );
  };
  const statement = { name: hexDigest(text, 16), text, bind };
  statementCache.set(sql, statement);
  return statement;
}

/** Postgres's text cannot hold U+0000, so that and U+0001 are stored as U+0001 and a digit. Order is kept. */
export function encode(value: unknown): unknown {
  return typeof value === "string" ? value.replaceAll("\x01", "\x011").replaceAll("\0", "\x010") : value;
}

export function decode(text: string): string {
  return text.replaceAll("\x010", "\0").replaceAll("\x011", "\x01");
}

export function decodeJson<T>(json: string): T {
  if (!json.includes("\\u0001")) return JSON.parse(json);
  return JSON.parse(json, (_, value) => (typeof value === "string" ? decode(value) : value));
}
