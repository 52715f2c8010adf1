import type { ToolDescription } from "../../../models/chat/types.ts";

type Awaitable<Value> = Value | Promise<Value>;

/** A model is shown only the `text`. Any other field, such as a gold answer, is the environment's own. */
export interface Task {
  id: string;
  text: string;
  /** Folds are stratified by it. */
  group?: string;
}

/** The tasks and tools that an agent attempts. */
export interface Environment<Own extends Task = Task> {
  /** Names the scope that its attempts and lessons are kept in. */
  name: string;
  instructions: string;
  /** Worked examples, as the actor should read them. */
  examples?: string[];
  tools: ToolDescription[];
  /** Without it, the file is read as JSON Lines of tasks. */
  tasks?(file: string | undefined): Awaitable<Own[]>;
  /**
   * Begins an attempt. Several are under way at once, and a resumed run repeats the calls of an unfinished
   * one.
   */
  start(task: Own): Awaitable<Episode>;
  close?(): Awaitable<void>;
}

/** One attempt. An exception is an outage and stops the run, so report a model's mistake as a text result. */
export interface Episode {
  call(tool: string, input: Record<string, unknown>): Awaitable<string | { text: string; ends?: boolean }>;
  /** Asked once, at the end. The reflector reads the `feedback`, which must not give away a gold answer. */
  verdict(): Awaitable<{ success: boolean; feedback?: string }>;
}
