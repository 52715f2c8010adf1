import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { cliOf, MAIN_SCOPE, STORE_FILE } from "../harness/product.ts";
import { LARGE } from "../harness/stores.ts";
import { asking, type Contender, race, timed } from "../harness/timing.ts";
import { timingTable, within } from "../report/findings.ts";
import { DRAWN_QUERIES, type Section } from "./section.ts";

const STARTS = 40;
const STARTS_WITH_MODEL = 10;
const TRANSCRIPT_TURNS = 200;
const SERVER_START_MS = 5_000;
const PROMPT = "`bethink hook UserPromptSubmit`";
const PROMPT_ALONE = `${PROMPT}, alone`;
const BARE = "`node -e 0`";
const HELP = "`bethink --help`";
const FAST = "`bethink recall --effort fast`";

export const coldStart: Section = async ({ cache, corpus, product, stores }) => {
  const folder = cache.scratch();
  // Hooks write, so they get a copy. A server runs beside the first, and none beside the second.
  const [served, alone] = ["served.db", "alone.db"].map((name) => join(folder, name));
  for (const copy of [served, alone]) copyFileSync(join(await stores.bethink(LARGE), STORE_FILE), copy);
  const transcript = join(folder, "transcript.jsonl");
  writeFileSync(transcript, corpus.messages(TRANSCRIPT_TURNS).map(transcriptLine).join("\n"));
  const queries = corpus.queries(LARGE, DRAWN_QUERIES);
  // Reading extra certificates doubles Node's own start, which would flatter the ratio.
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined, XDG_DATA_HOME: folder };
  const bethink = (store: string): string[] => [cliOf(product), "--store", store, "--scope", MAIN_SCOPE];

  function node(
    count: number,
    callFor: (query: string) => { words: string[]; input?: string },
  ): Contender<string> {
    return asking(queries, count, async (query) => {
      const { words, input } = callFor(query);
      const { clock } = await timed(() =>
        requireSound(execFileSync(process.execPath, words, { env, input })),
      );
      return { clock };
    });
  }
  const recall = (count: number, ...flags: string[]): Contender<string> =>
    node(count, (query) => ({ words: [...bethink(alone), "recall", ...flags, "--", query] }));
  const events = payloads(transcript);
  const hook = (store: string, event: string): Contender<string> =>
    node(STARTS, (query) => ({
      words: [...bethink(store), "hook", event],
      input: JSON.stringify({ session_id: randomUUID(), cwd: folder, ...events[event](query) }),
    }));

  return async () => {
    const server = spawn(process.execPath, [...bethink(served), "mcp"], {
      env,
      stdio: ["pipe", "ignore", "inherit"],
    });
    await sleep(SERVER_START_MS);
    const timings = await race<string, string>({
      [BARE]: node(STARTS, () => ({ words: ["-e", "0"] })),
      [HELP]: node(STARTS, () => ({ words: [cliOf(product), "--help"] })),
      [FAST]: recall(STARTS, "--effort", "fast"),
      "`bethink recall`": recall(STARTS_WITH_MODEL),
      ...Object.fromEntries(
        Object.keys(events).map((event) => [`\`bethink hook ${event}\``, hook(served, event)]),
      ),
      "`bethink hook SessionStart`, alone": hook(alone, "SessionStart"),
      [PROMPT_ALONE]: hook(alone, "UserPromptSubmit"),
    }).finally(() => server.stdin.end());
    const verdicts = [
      within(`Cold ${HELP} against ${BARE}`, 2, timings[HELP], timings[BARE]),
      within(`Cold ${FAST} against ${BARE}, at 100k`, 3, timings[FAST], timings[BARE]),
      within(
        `The prompt hook beside \`bethink mcp\` against ${BARE}, at 100k`,
        4,
        timings[PROMPT],
        timings[BARE],
      ),
      within(`The prompt hook alone against ${BARE}, at 100k`, 10, timings[PROMPT_ALONE], timings[BARE]),
    ];
    return { verdicts, table: timingTable("A new process, at 100k", timings), measurements: timings };
  };
};

function payloads(transcript: string): Record<string, (query: string) => object> {
  const command = { tool_name: "Bash", tool_input: { command: "npm run build -- --target production" } };
  return {
    SessionStart: () => ({ source: "startup" }),
    UserPromptSubmit: (prompt) => ({ prompt }),
    PostToolUse: () => command,
    PostToolUseFailure: (query) => ({ ...command, error: `Exit code 1\nError: ${query}` }),
    Stop: (query) => ({
      last_assistant_message: `I looked into this and changed scripts/deploy-staging.sh. ${query}`,
    }),
    PreCompact: () => ({ transcript_path: transcript }),
    SessionEnd: () => ({}),
  };
}

function transcriptLine({ text }: { text: string }, place: number): string {
  const role = place % 2 === 0 ? "user" : "assistant";
  return JSON.stringify({ type: role, message: { role, content: text } });
}

/** A hook that fails still exits 0, and sooner. The next SessionStart tells of it. */
function requireSound(output: Buffer): void {
  if (output.includes('"systemMessage"')) throw new Error(`A hook failed: ${output}`);
}
