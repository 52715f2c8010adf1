import type { Json } from "../core/memory.ts";
import { createPacer } from "../core/pace.ts";
import { findSecrets, mayHoldSecret } from "./redact/find.ts";
import { kindOfKey, wordsOf } from "./redact/labels.ts";
import type { SecretMatch } from "./redact/match.ts";
import { isSecret } from "./redact/values.ts";

const MARKER = "[REDACTED:";
/**
 * A marker can uncover a credential that was glued to the one it replaces, so a pass that finds any is followed by
 * another. Only a crafted text needs more than this many.
 */
const MOST_PASSES = 6;
/** An object may be keyed by tokens, which are at least this long. */
const SHORTEST_SECRET_NAME = 20;
/** A value as small as an ordinary memory is redacted without yielding. */
const UNPACED_VALUES = 32;
/** The keys whose values are only recognised together with them, as a header's are. */
const CARRYING_KEY = /(?:cookies?|authorization|card|card.?(?:number|no)|\bpan)$/i;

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
export function redactJson<T extends Json>(value: T): Promise<{ value: T; redacted: Redaction[] }> {
  return redactTree(value, labelOf);
}

async function redactTree<T extends Json>(
  value: T,
  nameValue: typeof labelOf,
): Promise<{ value: T; redacted: Redaction[] }> {
  const counts = new Map<string, number>();
  const pace = createPacer();
  let visited = 0;

  function mark(rule: string): string {
    counts.set(rule, (counts.get(rule) ?? 0) + 1);
    return `${MARKER}${rule}]`;
  }

  async function visit(node: Json, key: string): Promise<Json> {
    if (!needsLook(node, key)) return node;
    if (++visited > UNPACED_VALUES) await pace();
    if (node === null || typeof node !== "object") return redactValue(key, node, mark);
    if (Array.isArray(node)) {
      const copy: Json[] = [];
      for (const item of node) copy.push(await visit(item, key));
      return copy;
    }
    const entries: [string, Json][] = [];
    for (const [name, item] of Object.entries(node)) {
      const label = nameValue(name, node, key);
      entries.push([
        name.length < SHORTEST_SECRET_NAME ? name : await redactUnder("", name, mark),
        needsLook(item, label) ? await visit(item, label) : item,
      ]);
    }
    return Object.fromEntries(entries);
  }

  return {
    value: (await visit(value, "")) as T,
    redacted: [...counts].map(([rule, count]) => ({ rule, count })),
  };
}

/** Redacts the strings of one of bethink's own values, unless redaction is off. Its keys are not read as labels. */
export async function redactFor<T extends Json>({ redacts }: { redacts: boolean }, value: T): Promise<T> {
  return redacts ? (await redactTree(value, () => "")).value : value;
}

/** The name that an object gives to one of its values. In `{ name: "DB_PASSWORD", value }` it is `name`'s. */
function labelOf(key: string, object: Record<string, Json>, parent: string): string {
  if (parent === "cookies") return `${key} cookie`;
  if (key !== "value" && key !== "Value") return key;
  const name = object.name ?? object.key ?? object.Name ?? object.Key;
  return typeof name === "string" ? name : parent;
}

function needsLook(node: Json, key: string): boolean {
  if (typeof node !== "string" && typeof node !== "number") return typeof node === "object" && node !== null;
  return (
    (typeof node === "string" && mayHoldSecret(node)) ||
    CARRYING_KEY.test(key) ||
    kindOfKey(key) !== undefined
  );
}

/** Redacts a string or a number, which becomes a marker as a whole if its key says that it is a secret. */
async function redactValue(key: string, value: Json, mark: (rule: string) => string): Promise<Json> {
  const text = await redactUnder(key, String(value), mark);
  const kind = kindOfKey(key);
  if (kind && isSecret(kind, text, "literal")) return mark("secret");
  return text === String(value) ? value : text;
}

async function redactUnder(key: string, value: string, mark: (rule: string) => string): Promise<string> {
  // A long number may be a card or an id, and only its key can tell.
  const needsKey = CARRYING_KEY.test(key) || /^\d{13,19}$/.test(value);
  const header = needsKey ? `${wordsOf(key.slice(-64)).join(" ")}: ` : "";
  // Two ids such as `token:4f2a…` must stay apart, so an id loses only a credential of a known format.
  const isId = (key === "thread" || key === "ref") && /^[\w:./#-]+$/.test(value);
  let text = header + value;
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const findings = (await findSecrets(text)).filter(
      ({ rule, start }) =>
        start >= header.length &&
        !text.endsWith(MARKER, start) &&
        !(isId && (rule === "secret" || rule === "card")),
    );
    if (findings.length === 0) break;
    text = replace(text, findings, mark);
  }
  return text.slice(header.length);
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
