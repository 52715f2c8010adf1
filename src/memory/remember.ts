import { BethinkError, messageOf, noSuchMemory } from "../core/errors.ts";
import type { Memory } from "../core/memory.ts";
import { type Related, related } from "../recall/related.ts";
import { isUser } from "../recall/speakers.ts";
import type { Reader, Writer } from "../store/database.ts";
import { contentKey, DEFAULTS, type Draft, type Prepared, prepare } from "./draft.ts";
import { noteCollection } from "./notes/records.ts";
import type { Redaction } from "./redact.ts";
import { describeRefConflict, holdersOfRef, rivalForRef } from "./refs.ts";
import { findRetiredLesson, STAYS_RETIRED } from "./retired-lessons.ts";
import type { MemoryServices } from "./services.ts";

export interface Receipt {
  id: string;
  scope: string;
  /** `duplicate` if an identical memory was already stored. The repetition is still recorded. */
  status: "stored" | "duplicate";
  /** The id of the version that this one took over from. */
  replaced: string | null;
  redacted: Redaction[];
  /** Close memories, which the new one may extend or contradict. */
  related: Related[];
  notices: string[];
}

interface Outcome extends Pick<Receipt, "id" | "status"> {
  /** The ids of the passages that were added. */
  passages: number[];
}

/** Stores one memory. It is committed before any model runs, so a missing model causes only a notice. */
export async function remember(
  services: MemoryServices,
  scope: string,
  draft: Draft & { replaces?: string; byAgent?: boolean },
): Promise<Receipt> {
  const { database, redacts } = services;
  const { replaces } = draft;
  const previous =
    replaces === undefined
      ? undefined
      : await database.read((reader) => currentVersion(reader, scope, replaces));
  const prepared = await prepare(scope, draft, {
    inherited: previous ? inheritedDetails(previous, draft) : DEFAULTS,
    redacts,
  });
  const retired = previous ? undefined : await findRetiredLesson(database, prepared.memory);
  if (retired) {
    const { redacted } = prepared;
    return {
      id: retired.id,
      scope,
      status: "duplicate",
      replaced: null,
      redacted,
      related: [],
      notices: [STAYS_RETIRED],
    };
  }
  const outcome = await database.write([scope], async (writer) => {
    const added = await (previous ? addVersion(writer, prepared, previous) : addMemory(writer, prepared));
    if (added === "overtaken" || added.status !== "stored") return added;
    const authors = noteCollection(scope, "note-authors");
    // A new version of an agent's memory, such as pinning creates, may still be in the agent's words.
    if (draft.byAgent || (previous && (await writer.records.get(authors, previous.id)))) {
      await writer.records.put(authors, added.id, "agent", [added.id]);
    }
    return added;
  });
  if (outcome === "overtaken") return remember(services, scope, draft);

  const { id, status } = outcome;
  const replaced = status === "stored" ? (previous?.id ?? null) : null;
  return {
    id,
    scope,
    status,
    replaced,
    redacted: prepared.redacted,
    ...(await embedAndFindRelated(services, prepared, outcome)),
  };
}

/** The newest version of the memory that has a version with this id. */
async function currentVersion(reader: Reader, scope: string, id: string): Promise<Memory> {
  const current = await reader.current(scope, id);
  if (current === undefined) throw noSuchMemory(scope, id);
  return current;
}

/**
 * The details that a new version inherits. A past expiry is dropped, as it would hide the version at once.
 */
function inheritedDetails(previous: Memory, { at, text, byAgent }: Draft & { byAgent?: boolean }): Memory {
  const lapsed =
    previous.expires !== null && Date.parse(previous.expires) <= (at ? Date.parse(at) : Date.now());
  // An agent's rewording must not pass for the user's words.
  const isReworded = byAgent && text !== previous.text && isUser(previous.speaker);
  return { ...previous, ...(lapsed && { expires: null }), ...(isReworded && { speaker: "assistant" }) };
}

export async function addMemory(writer: Writer, prepared: Prepared): Promise<Outcome> {
  const { memory, sources } = prepared;
  const holders = await holdersOfRef(writer, memory);
  if (holders.length > 0) {
    // The same ref and text mean a retried write, so no repetition is recorded.
    const same = holders.findLast(({ text }) => text === memory.text);
    if (same) return { id: same.id, status: "duplicate", passages: [] };
    throw new BethinkError(
      "conflict",
      `${describeRefConflict(holders)} To change it, give its id as "replaces".`,
    );
  }
  const duplicates = await writer.withKey(memory.scope, contentKey(memory, sources));
  const duplicate = duplicates.findLast(
    ({ replacedBy, retiredAt }) => replacedBy === null && retiredAt === null,
  );
  return duplicate ? recordRepeat(writer, duplicate, prepared) : store(writer, prepared);
}

async function addVersion(
  writer: Writer,
  prepared: Prepared,
  previous: Memory,
): Promise<Outcome | "overtaken"> {
  const { memory, sources } = prepared;
  if ((await writer.current(memory.scope, previous.id))?.id !== previous.id) return "overtaken";
  const version = { ...memory, replaces: previous.id };
  const rival = await rivalForRef(writer, version);
  if (rival) throw new BethinkError("conflict", describeRefConflict([rival]));

  if (previous.retiredAt !== null) await writer.setRetired(memory.scope, previous.id, null);
  if (await writer.hasKey(memory.scope, previous.id, contentKey(memory, sources)))
    return recordRepeat(writer, previous, prepared);
  return store(writer, { ...prepared, memory: version });
}

async function store(writer: Writer, prepared: Prepared): Promise<Outcome> {
  return {
    id: prepared.memory.id,
    status: "stored",
    passages: await writer.insert(prepared, prepared.passages),
  };
}

async function recordRepeat(
  writer: Writer,
  duplicate: Memory,
  { memory, passages }: Prepared,
): Promise<Outcome> {
  await writer.repeat(duplicate.scope, duplicate.id, memory.at);
  // Relative dates in the text, such as "yesterday", are resolved against the latest day that it was said.
  if (memory.at.slice(0, 10) > duplicate.at.slice(0, 10))
    await writer.reindex(duplicate.scope, duplicate.id, passages);
  return { id: duplicate.id, status: "duplicate", passages: [] };
}

async function embedAndFindRelated(
  { database, embedding, upkeep }: MemoryServices,
  { memory, passages }: Prepared,
  outcome: Outcome,
): Promise<Pick<Receipt, "related" | "notices">> {
  const { scope } = memory;
  if (outcome.status === "duplicate")
    return { related: [], notices: (await upkeep.catchUp([scope])).notices };
  const notices = await embedding.suitLanguages([scope]).catch((): string[] => []);
  const added = outcome.passages.map((passage, index) => ({ ...passages[index], passage, memory }));
  const vectors = await embedding.add(scope, added).catch((error): [] => {
    notices.push(`Stored, and found by keywords until it has a vector. ${messageOf(error)}`);
    return [];
  });
  await upkeep.catchUp([scope]);
  const index = await database.search([scope], { now: Date.now() });
  return { related: await related(index, memory.text, vectors.at(0), memory.id), notices };
}
