import type { Tokens } from "../types.ts";

/** What differs between the coding clients that can serve as a chat model. */
export interface HeadlessClient {
  /** The program's name on the PATH. */
  command: string;
  /** The npm package that installs it. */
  packageName: string;
  /** A sentence that tells the user how to log in. */
  login: string;
  /** Matches each `@` or `$` that the client would expand into a file, a skill or a variable. */
  sigils: RegExp;
  /** Writes the files that one call needs, and says how to start the client without the user's customisations. */
  prepare(call: Call): Promise<Launch>;
  parse(output: Output): Outcome;
}

export interface Call {
  model: string;
  /** A private folder that is deleted after the call. The client's empty working folder is inside it. */
  scratch: string;
  /** The file that holds the system prompt. */
  systemFile: string;
  /** Runs the client in the working folder, with no input. */
  run(launch: Launch): Promise<Output>;
  /** Makes a file of the user's, if it exists, appear at a path in `scratch`. */
  lend(file: string, path: string): void;
}

export interface Launch {
  args: string[];
  /** Changes to bethink's own environment. An undefined value removes the variable. */
  env?: NodeJS.ProcessEnv;
}

export interface Output {
  stdout: string;
  stderr: string;
  /** The exit code, or the signal that ended the process. */
  status: number | string;
}

/** Undefined if the output is not in the client's format, as when it fails before it starts a conversation. */
export type Outcome =
  | { text: string; tokens: Partial<Tokens>; cutShort?: boolean }
  | { refusal: string }
  | { error: string }
  | undefined;
