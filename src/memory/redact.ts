import type { Json } from "../core/memory.ts";
import { findByFormat, type SecretMatch } from "./redact-formats.ts";
import { findByLabel, isLabelledSecret } from "./redact-labels.ts";

export interface Redaction {
  rule: string;
  count: number;
}

/** Replaces each credential by `[REDACTED:rule]` and leaves the rest as it is. A second pass changes nothing. */
export async function redact(text: string): Promise<{ text: string; redacted: Redaction[] }> {
  const { value, redacted } = await redactJson(text);
  return { text: value, redacted };
}

/** Redacts every string in a JSON value. The value of a key such as `password` is redacted whole. */
export async function redactJson<T extends Json>(value: T): Promise<{ value: T; redacted: Redaction[] }> {
  const counts = new Map<string, number>();

  function mark(rule: string): string {
    counts.set(rule, (counts.get(rule) ?? 0) + 1);
    return `[REDACTED:${rule}]`;
  }

  async function visit(node: Json, key: string): Promise<Json> {
    if (typeof node === "string") {
      const text = await redactText(node, mark);
      return isLabelledSecret(key, text) ? mark("secret") : text;
    }
    if (typeof node === "number") return isLabelledSecret(key, String(node)) ? mark("secret") : node;
    if (node === null || typeof node !== "object") return node;
    if (Array.isArray(node)) return Promise.all(node.map((item) => visit(item, key)));
    const entries = Object.entries(node).map(async ([name, item]) => [name, await visit(item, name)]);
    return Object.fromEntries(await Promise.all(entries));
  }

  return {
    value: (await visit(value, "")) as T,
    redacted: [...counts].map(([rule, count]) => ({ rule, count })),
  };
}

async function redactText(text: string, mark: (rule: string) => string): Promise<string> {
  const findings = [...(await findByFormat(text)), ...findByLabel(text)];
  // A marker can uncover a credential that was glued to the one it replaces, so look again.
  return findings.length === 0 ? text : redactText(replace(text, findings, mark), mark);
}

/** Findings that overlap become one marker, named after the first. */
function replace(text: string, findings: SecretMatch[], mark: (rule: string) => string): string {
  let result = "";
  let position = 0;
  for (const { rule, start, end } of findings.toSorted((a, b) => a.start - b.start)) {
    if (start >= position) result += text.slice(position, start) + mark(rule);
    position = Math.max(position, end);
  }
  return result + text.slice(position);
}
