/** What hooks keep outside the store, since they must work when it does not. All of it is its owner's alone. */
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { hexDigest, newId } from "../core/digest.ts";
import { DRAFT_SUFFIX, writeAtomicallySync } from "../formats/atomic-write.ts";

const SESSION_LIFE_MS = 14 * 86_400_000;
const FAILURE = "failure.txt";
const PRIVATE = { mode: 0o600 };

/** A call of an operation that could not be made. Its text is redacted already. */
export interface PendingCapture {
  operation: "capture" | "checkpoint" | "learn-record";
  input: Record<string, unknown>;
}

/** A conversation's notes. Those that quote its work are kept apart, under their scope. */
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
  note(session: HookConversation, entry: object): void {
    appendFileSync(this.#writable(sessionFile(session)), `\n${JSON.stringify(entry)}`, PRIVATE);
  }

  /** A line that a kill cut short is passed over. */
  notes<Entry>(session: HookConversation): Entry[] {
    const lines = this.#read(sessionFile(session))?.split("\n") ?? [];
    return lines.filter((line) => /^\{.*\}$/s.test(line)).map((line) => JSON.parse(line));
  }

  dropNotes(session: HookConversation): void {
    this.remove(sessionFile(session));
  }

  /** Drops the working notes of a scope, which a memory may have been made from, and with `all`, what waits to be stored there. */
  forget(scope: string, all: boolean): void {
    for (const name of this.#named(prefixOf(scope))) this.remove(name);
    if (all)
      for (const name of this.backlog()) if (this.unsent(name)?.input.scope === scope) this.remove(name);
  }

  dropOldNotes(): void {
    for (const name of this.#named("session-")) {
      const age = Date.now() - (statSync(join(this.#folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0);
      if (age > SESSION_LIFE_MS) this.remove(name);
    }
  }

  keep(unsent: PendingCapture): void {
    this.#write(`unsent-${Date.now()}-${newId()}.json`, JSON.stringify(unsent));
  }

  /** The names of what is kept for later, oldest first. */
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

function sessionFile({ scope, thread }: HookConversation): string {
  return `${prefixOf(scope)}${hexDigest(thread, 16)}.jsonl`;
}
