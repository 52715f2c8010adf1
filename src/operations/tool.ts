/** How an operation declares its MCP tool. The server supplies the scopes, and publishes the other fields. */

/** Lines of text. There is no structured content, since Claude Code and Codex would show a model that instead. */
export type Reply = string[];

/** What a scope must hold for some tools to be of use. */
export type Content = "wiki" | "lessons" | "facts";

export interface ToolSetting {
  /** The scope that the server writes to. */
  scope: string;
  /** The project's folder, if the server runs in it. */
  project: string | undefined;
}

/** `Given` is the operation's input without its scope, and with the tool's own `fields`. */
export interface Tool<Given = Record<string, unknown>, Result = unknown> {
  title: string;
  idempotent: boolean;
  /**
   * Every listed tool costs tokens in each request, so by default a tool is listed only if this is set, and only
   * with these fields. Other tools and fields can still be used.
   */
  listed?: { fields: string[]; when?: Content };
  /** Set if it works on the user's own conversations, which are private on a shared store. */
  onConversations?: true;
  /** Set to act in whichever readable scope holds what is named. */
  anyScope?: true;
  /** Adds a field `personal` with this description, which makes the call in the user's personal scope. */
  personal?: string;
  /** The tool's own `fields` that are offered only in a project's folder. */
  projectFields?: string[];
  /** Turns what the model sent into the input. */
  prepare?(given: Given, setting: ToolSetting): Given;
  reply(result: Result, setting: ToolSetting & { input: Given }): Reply;
}
