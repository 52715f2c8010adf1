/** Follows what has happened to the messages of the threads that are sources. */
import type { Database, Reader } from "../../../store/database.ts";
import type { Source, VaultState } from "../vault/state.ts";
import type { OpenedWiki } from "../wiki.ts";
import { remove, revise } from "./admit.ts";
import {
  buildThreadSource,
  listOwnThreads,
  listThread,
  type Message,
  mapCitations,
  type OwnThread,
  readMessages,
} from "./threads.ts";

export interface Withdrawal {
  source: Source;
  withdrawn: number;
}

/** A thread whose source no longer says what its messages do. */
export interface ChangedThread {
  source: OwnThread;
  /** The messages as they are now. */
  messages: Message[];
  /** The citations of the messages that were replaced, retired or forgotten, or have expired. */
  outdated: string[];
}

export async function findChangedThreads(
  database: Database,
  vaultState: VaultState,
): Promise<ChangedThread[]> {
  const changed: ChangedThread[] = [];
  for (const source of await listOwnThreads(database, vaultState)) {
    const before = await readMessages(database, source.thread);
    const messages = await database.read((reader) => bringUpToDate(reader, source.thread.scope, before));
    const same = before.filter(({ memory, isShown }, place) => {
      const after = messages[place];
      return isShown === after.isShown && (!isShown || memory.text === after.memory.text);
    });
    if (same.length === source.thread.memories.length) continue;
    const standing = new Set(same.map(({ memory }) => memory.id));
    const outdated = [...(await mapCitations(database, source))].filter(([, id]) => !standing.has(id));
    changed.push({ source, messages, outdated: outdated.map(([citation]) => citation) });
  }
  return changed;
}

/** Returns a test for whether a sentence cites an outdated message. */
export function citesOutdated(changed: ChangedThread[]): (sentence: { citations: string[] }) => boolean {
  const outdated = new Set(changed.flatMap((thread) => thread.outdated));
  return ({ citations }) => citations.some((citation) => outdated.has(citation));
}

/** Makes each thread's source say what its messages do now, and removes the sentences that lose their support. */
export async function updateThreads(wiki: OpenedWiki, vaultState: VaultState): Promise<Withdrawal[]> {
  const withdrawals: Withdrawal[] = [];
  for (const { source, messages } of await findChangedThreads(wiki.services.database, vaultState)) {
    const inOrder = messages.toSorted((a, b) => Date.parse(a.memory.at) - Date.parse(b.memory.at));
    withdrawals.push(await rebuild(wiki, vaultState, source, inOrder));
  }
  return withdrawals;
}

/** Removes each forgotten message from this store's threads, and the sentences that only it supported. */
export async function withdrawForgotten(wiki: OpenedWiki, vaultState: VaultState): Promise<Withdrawal[]> {
  const { database } = wiki.services;
  const withdrawals: Withdrawal[] = [];
  for (const source of await listOwnThreads(database, vaultState)) {
    const left = await readMessages(database, source.thread);
    if (left.length < source.thread.memories.length)
      withdrawals.push(await rebuild(wiki, vaultState, source, left));
  }
  return withdrawals;
}

async function rebuild(
  { vault }: OpenedWiki,
  vaultState: VaultState,
  source: OwnThread,
  messages: Message[],
): Promise<Withdrawal> {
  if (messages.length === 0) return { source, withdrawn: await remove(vaultState, source) };
  const incoming = await buildThreadSource(source.thread, messages, vault.redacts);
  // A source that was never checked for credentials must still be, so that its history can be purged.
  const redacted = source.redacted && incoming.redacted;
  return { source, withdrawn: await revise(vaultState, source, { ...incoming, redacted }) };
}

/** Gives the latest version of each message, which is shown only if it is current and still in its thread. */
async function bringUpToDate(reader: Reader, scope: string, messages: Message[]): Promise<Message[]> {
  const names = [...new Set(messages.flatMap(({ memory }) => memory.thread ?? []))];
  const current = new Set((await listThread(reader, scope, names)).map(({ id }) => id));
  const latest: Message[] = [];
  for (const message of messages) {
    const { id, replacedBy } = message.memory;
    const memory = (replacedBy && (await reader.current(scope, id))) || message.memory;
    latest.push({ memory, isShown: current.has(memory.id) });
  }
  return latest;
}
