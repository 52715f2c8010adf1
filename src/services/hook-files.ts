/**
 * The files that hooks keep outside the store, so that they work when it fails. Only their owner can read
 * them.
 */
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { hexDigest, newId } from "../core/digest.ts";
import { DRAFT_SUFFIX, writeAtomicallySync } from "../formats/atomic-write.ts";

const CONVERSATION_LIFE_MS = 14 * 86_400_000;
const FAILURE = "failure.txt";
const PRIVATE = { mode: 0o600 };

/** An operation call that failed and is saved for a retry. Its text is already redacted. */
export interface PendingCapture {
  operation: "capture" | "checkpoint" | "learn-record" | "log-record";
  input: Record<string, unknown>;
}

/** Identifies a conversation's notes file. Notes that quote its work go in a separate file, by `scope`. */
export interface HookConversation {
  thread: string;
  scope?: string;
}

export class HookFiles {
  readonly #folder: string;

  constructor(store: string) {
    const id = hexDigest(store.includes("://") ? store : resolve(store), 16);
    this.#folder = join(envPaths("bethink", { suffix: "" }).data, "hooks", id);
  }

  /** Hooks of one conversation may run side by side, so its notes are only ever appended to. */
  note(conversation: HookConversation, entry: object): void {
    appendFileSync(this.#writable(conversationFile(conversation)), `\n${JSON.stringify(entry)}`, PRIVATE);
  }

  /** Reads a conversation's notes, skipping any line that a killed process left incomplete. */
  notes<Entry>(conversation: HookConversation): Entry[] {
    const lines = this.#read(conversationFile(conversation))?.split("\n") ?? [];
    return lines.filter((line) => /^\{.*\}$/s.test(line)).map((line) => JSON.parse(line));
  }

  dropNotes(conversation: HookConversation): void {
    this.remove(conversationFile(conversation));
  }

  /**
   * Deletes a scope's working notes, which may quote a memory. With `all`, also deletes its pending captures.
   */
  forget(scope: string, all: boolean): void {
    for (const name of this.#named(prefixOf(scope))) this.remove(name);
    if (all)
      for (const name of this.backlog()) if (this.unsent(name)?.input.scope === scope) this.remove(name);
  }

  dropOldNotes(): void {
    for (const name of this.#named("session-")) {
      const age = Date.now() - (statSync(join(this.#folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0);
      if (age > CONVERSATION_LIFE_MS) this.remove(name);
    }
  }

  keep(capture: PendingCapture): void {
    this.#write(`unsent-${Date.now()}-${newId()}.json`, JSON.stringify(capture));
  }

  /** Lists the file names of the pending captures, oldest first. */
  backlog(): string[] {
    return this.#named("unsent-");
  }

  unsent(name: string): PendingCapture | undefined {
    return JSON.parse(this.#read(name) ?? "null") ?? undefined;
  }

  /** Tells hooks where a server listens on a channel. Returns the name to `remove` when it stops. */
  announce(channel: string, address: object): string {
    const name = `${addressPrefix(channel)}${Date.now()}-${process.pid}.address`;
    this.#write(name, JSON.stringify(address));
    return name;
  }

  /** What the servers on a channel have announced, the newest first. */
  addresses<Address>(channel: string): { name: string; value: Address }[] {
    return this.#named(addressPrefix(channel))
      .reverse()
      .map((name) => ({ name, value: JSON.parse(this.#read(name) ?? "null") }))
      .filter(({ value }) => value !== null);
  }

  recordFailure(message: string): void {
    this.#write(FAILURE, message);
  }

  /** What went wrong last, if the user has not been told yet. */
  failure(): string | undefined {
    return this.#read(FAILURE);
  }

  clearFailure(): void {
    this.remove(FAILURE);
  }

  remove(name: string): void {
    rmSync(join(this.#folder, name), { force: true });
  }

  #named(prefix: string): string[] {
    return existsSync(this.#folder)
      ? readdirSync(this.#folder)
          .filter((name) => name.startsWith(prefix) && !name.endsWith(DRAFT_SUFFIX))
          .sort()
      : [];
  }

  #read(name: string): string | undefined {
    const path = join(this.#folder, name);
    return existsSync(path) ? readFileSync(path, "utf8") : undefined;
  }

  #write(name: string, text: string): void {
    writeAtomicallySync(this.#writable(name), text, PRIVATE.mode);
  }

  #writable(name: string): string {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    return join(this.#folder, name);
  }
}

function addressPrefix(channel: string): string {
  return `server-${hexDigest(channel, 16)}-`;
}

function prefixOf(scope = ""): string {
  return `session-${hexDigest(scope, 16)}-`;
}

function conversationFile({ scope, thread }: HookConversation): string {
  return `${prefixOf(scope)}${hexDigest(thread, 16)}.jsonl`;
}
