import { fingerprint, newId } from "../core/digest.ts";
import type { Content, Passage, Source, Timestamp } from "../core/memory.ts";
import type { TokenCounter } from "../core/text/tokens.ts";
import { localTimestamp } from "../core/time.ts";
import { splitIntoPassages } from "../recall/passages.ts";
import type { Row } from "../store/database.ts";
import { type Redaction, redactJson } from "./redact.ts";

/** A memory as a caller gives it. */
export interface Draft extends Partial<Content> {
  text: string;
  at?: Timestamp;
  sources?: Source[];
}

/** A version that is ready to be stored. All the slow work is behind it, so its transaction is short. */
export interface Prepared extends Row {
  passages: Passage[];
  redacted: Redaction[];
}

export const DEFAULTS: Omit<Content, "text"> = {
  kind: "note",
  speaker: null,
  thread: null,
  ref: null,
  tags: [],
  metadata: {},
  pinned: false,
  expires: null,
};

/** Fills in what the draft leaves out from `inherited`, redacts it, and analyses it for the indexes. */
export async function prepare(
  scope: string,
  draft: Draft,
  options: { inherited: Omit<Content, "text">; redacts: boolean; countTokens?: TokenCounter },
): Promise<Prepared> {
  const given = resolveContent(draft, options.inherited);
  const { value: content, redacted } = options.redacts
    ? await redactJson({ ...given })
    : { value: given, redacted: [] };
  const storedAt = localTimestamp(Date.now());
  const { at = storedAt, sources = [] } = draft;
  const memory = {
    ...content,
    id: newId(),
    scope,
    at,
    saidBefore: [],
    storedAt,
    replaces: null,
    retiredAt: null,
  };
  const keys = keysFor(content, sources);
  return { memory, keys, sources, redacted, passages: await splitIntoPassages(memory, options.countTokens) };
}

function resolveContent(draft: Draft, inherited: Omit<Content, "text">): Content {
  const { text, kind = inherited.kind, speaker = inherited.speaker, thread = inherited.thread } = draft;
  const { ref = inherited.ref, tags = inherited.tags, metadata = inherited.metadata } = draft;
  const { pinned = inherited.pinned, expires = inherited.expires } = draft;
  return { text, kind, speaker, thread, ref, tags: [...new Set(tags)], metadata, pinned, expires };
}

/** The keys by which a repeat of a memory, or another with its `ref`, is found. */
export function keysFor(content: Content, sources: Source[]): string[] {
  return [contentKey(content, sources), refKey(content)].filter((key) => key !== undefined);
}

/** Equal for two memories only when one is a true repeat of the other. */
export function contentKey(memory: Content, sources: Source[]): string {
  const content = resolveContent(memory, DEFAULTS);
  return fingerprint([{ ...content, tags: content.tags.toSorted() }, sources]);
}

export function refKey({ thread, ref }: Pick<Content, "thread" | "ref">): string | undefined {
  return ref === null ? undefined : JSON.stringify([thread, ref]);
}

/** The prefix of the key by which a later import recognises a message. */
export const IMPORT_KEY = "import:";

export function importKeyOf(keys: string[]): string | undefined {
  return keys.find((key) => key.startsWith(IMPORT_KEY));
}
