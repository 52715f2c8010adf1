/** What happens in a conversation, in terms that are the same for every client. */
import type { Fields } from "../../formats/imports/entry.ts";
import type { Said } from "../../formats/said.ts";

export interface CommandRun {
  command: string;
  /** Where it ran, if that may differ from the agent's folder, to which it is relative. */
  folder?: string;
  output: string;
  /** Whether the command line exited with 0. Missing if the client does not say. */
  exitedZero?: boolean;
}

/** What each type of event tells. */
export interface Happenings {
  start: { source: "new" | "resumed" | "compacted" };
  /** The user sent a prompt, and the agent has not seen it yet. */
  prompt: {
    text: string;
    /** When the conversation was last compacted, for a client that has no hook for that. */
    compactedAt?: string;
  };
  /** A final reply, a subagent's findings, or the user's decisions. */
  said: { said: Said[] };
  /** A shell command ran to its end. */
  command: CommandRun;
  edit: { paths: string[] };
  subagent: Record<never, never>;
  /** The conversation is about to be compacted. */
  compact: {
    transcript?: string;
    /** Set by a client that sends no `start` after a compaction. */
    restoreAtPrompt?: true;
  };
  end: Record<never, never>;
}

export type Happening = { [Type in keyof Happenings]: { type: Type } & Happenings[Type] }[keyof Happenings];

export interface Conversation {
  thread: string;
  /** The folder that the agent works in. */
  folder: string;
}

/** One event, as a hook hands it to the server beside it. */
export interface HookEvent extends Conversation {
  client: string;
  happening: Happening;
  /** The hook's own clock, with its offset. */
  now: string;
}

export interface Output {
  /** Added to the agent's context. */
  context?: string;
  /** Shown to the user. */
  notice?: string;
}

export interface Transcript {
  turns: Said[];
  /** The files that were edited, the latest first. */
  files: string[];
}

/** Translates between one client's hooks and bethink's events. */
export interface Adapter {
  /** By the client's name for a hook. Each returns undefined for an event that is of no interest. */
  hooks: Record<string, (payload: Fields) => Happening | undefined>;
  /** Whether a payload is to be passed over, whatever its hook. */
  ignores?(payload: Fields): boolean;
  /** Throws if the payload does not say. */
  conversation(payload: Fields): Conversation;
  /** The JSON that the hook prints, if any. */
  reply(hook: string, output: Output): object | undefined;
  /** Set if the client has no way to show a notice. */
  hidesNotices?: true;
  /**
   * The instruction files, and folders of them, that the client loads by itself from each folder of a project.
   * Of each list it loads the first that exists.
   */
  instructions: string[][];
  /** Without this, a checkpoint quotes the captured turns. */
  readTranscript?(path: string): Promise<Transcript>;
}
