/** The plugin that opencode loads. It registers the MCP server, and runs `bethink hook` at each event. */
import { execFile } from "node:child_process";
import type { Output } from "../event.ts";

const HOOK_MS = 10_000;
const TOOLS = ["bash", "edit", "write", "apply_patch", "question"];

/** The parts of `@opencode-ai/plugin`'s types that are used here. */
interface Host {
  directory: string;
  client: {
    session: {
      get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string } }>;
      messages(request: { path: { id: string }; query: { limit: number } }): Promise<{ data?: unknown[] }>;
    };
    tui: { showToast(request: { body: { message: string; variant: "info" } }): Promise<unknown> };
  };
}
interface InSession {
  sessionID: string;
}
interface Message extends InSession {
  id: string;
  finish?: string;
  summary?: unknown;
}
interface Part {
  id: string;
  type: string;
  text?: string;
  synthetic?: boolean;
}

/** `bethink` is the program and the first arguments that start this installation. */
export function createPlugin(bethink: string[]): (host: Host) => Promise<object> {
  return async ({ directory, client }) => {
    /** The sessions met so far, and whether each is a subagent's. */
    const sessions = new Map<
      string,
      { isSubagent: boolean; lastText?: { messageID: string; text: string } }
    >();
    let queue: Promise<Output> = Promise.resolve({});

    /** Hooks run one at a time, so that turns are stored in order. */
    function send(hook: string, session: string, fields: object = {}): Promise<Output> {
      queue = queue.then(() => runHook(bethink, hook, { session_id: session, cwd: directory, ...fields }));
      return queue;
    }

    async function start(id: string): Promise<Output> {
      const isSubagent = Boolean((await client.session.get({ path: { id } })).data?.parentID);
      const { data: earlier = [] } = await client.session.messages({ path: { id }, query: { limit: 1 } });
      sessions.set(id, { isSubagent });
      return send(isSubagent ? "subagent" : "start", id, {
        source: earlier.length > 0 ? "resume" : "startup",
      });
    }

    return {
      async config(config: { mcp?: Record<string, object> }) {
        const server = { type: "local", command: [...bethink, "mcp"], ...config.mcp?.bethink };
        config.mcp = { ...config.mcp, bethink: server };
      },

      async "chat.message"(
        { sessionID }: InSession,
        { message, parts }: { message: Message; parts: Part[] },
      ) {
        const outputs = sessions.has(sessionID) ? [] : [await start(sessionID)];
        const typed = parts.filter(({ type, synthetic }) => type === "text" && !synthetic);
        if (!sessions.get(sessionID)?.isSubagent)
          outputs.push(await send("prompt", sessionID, { prompt: typed.map(({ text }) => text).join("\n") }));
        for (const { context: text, notice } of outputs) {
          // Parts are ordered by their ids.
          const place = { id: `${parts.at(-1)?.id}0`, sessionID, messageID: message.id };
          if (text && parts.length > 0) parts.push({ ...place, type: "text", text, synthetic: true });
          if (notice) await client.tui.showToast({ body: { message: notice, variant: "info" } });
        }
      },

      async "tool.execute.after"(call: InSession & { tool: string }, result: object) {
        if (TOOLS.includes(call.tool)) await send("tool", call.sessionID, { ...call, ...result });
      },

      async "experimental.text.complete"(
        { sessionID, messageID }: InSession & { messageID: string },
        { text }: { text: string },
      ) {
        const session = sessions.get(sessionID);
        if (session) session.lastText = { messageID, text };
      },

      async event({ event }: { event: { type: string; properties: { info: Message } } }) {
        if (event.type !== "message.updated") return;
        const { id, sessionID, finish, summary } = event.properties.info;
        const session = sessions.get(sessionID);
        if (finish !== "stop" || summary || session?.lastText?.messageID !== id) return;
        void send("reply", sessionID, session.lastText);
        session.lastText = undefined;
      },

      async "experimental.session.compacting"({ sessionID }: InSession) {
        if (!sessions.get(sessionID)?.isSubagent) await send("compact", sessionID);
      },

      async dispose() {
        await Promise.all([...sessions.keys()].map((id) => send("end", id)));
      },
    };
  };
}

/** Never rejects, since that would fail the user's turn. */
function runHook([program, ...args]: string[], hook: string, payload: object): Promise<Output> {
  return new Promise<string>((resolve, reject) => {
    const words = [...args, "hook", hook, "--client", "opencode"];
    const { stdin } = execFile(program, words, { timeout: HOOK_MS, windowsHide: true }, (error, stdout) =>
      error ? reject(error) : resolve(stdout),
    );
    stdin?.on("error", reject).end(JSON.stringify(payload));
  })
    .then((stdout): Output => JSON.parse(stdout || "{}"))
    .catch((error) => ({ notice: `bethink: the ${hook} hook failed. ${error.message}` }));
}
