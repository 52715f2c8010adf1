import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { connect as connectTo } from "node:net";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test, vi } from "vitest";
import { agent } from "./support/agent.ts";
import { connect } from "./support/mcp.ts";

const FACT = "The nightly backup job writes to the Glacier bucket.";
const PARAPHRASE = "Where do our database dumps get archived?";

/** What the server beside these hooks has announced to them. */
function addressFor({ data }) {
  return vi.waitFor(() => {
    const files = readdirSync(data, { recursive: true }).filter((name) => name.endsWith(".address"));
    return JSON.parse(readFileSync(join(data, files[0]), "utf8"));
  }, 20_000);
}

test("a prompt hook that is alone matches by meaning", async () => {
  const { run, prompt } = agent({ BETHINK_EMBEDDER: "" });
  await run("remember", FACT);
  expect(await prompt(PARAPHRASE)).toContain(FACT);
});

test("a hook is answered by the server beside it, but only in that server's scopes", async () => {
  const user = agent({ BETHINK_EMBEDDER: "" });
  await user.run("remember", FACT);
  await user.run("remember", FACT, "--scope", "other");
  await connect(user);
  await addressFor(user);
  // From here on only the server has an embedder, so a paraphrase shows who answered.
  user.env.BETHINK_EMBEDDER = "none";
  expect(await user.prompt(PARAPHRASE)).toContain(FACT);
  expect(await user.stored()).toEqual([FACT, PARAPHRASE]);
  user.env.BETHINK_SCOPE = "other";
  expect(await user.prompt(PARAPHRASE, { session_id: "two" })).toBeUndefined();
});

test("the channel is its owner's alone, and goes with the server", async () => {
  const user = agent();
  const { client } = await connect(user);
  const { path, secret } = await addressFor(user);
  expect(statSync(dirname(path)).mode & 0o077).toBe(0);
  const socket = connectTo(path);
  const payload = { session_id: "one", cwd: user.cwd, prompt: FACT };
  socket.write(
    `${JSON.stringify({ name: "UserPromptSubmit", payload, secret: "x".repeat(secret.length) })}\n`,
  );
  expect([await text(socket), await user.stored()]).toEqual(["", []]);
  await client.close();
  expect(existsSync(dirname(path))).toBe(false);
});

test("a hook does the work itself once the server is killed", async () => {
  const user = agent();
  const server = user.start("mcp");
  await addressFor(user);
  server.kill("SIGKILL");
  await once(server, "close");
  await user.prompt(FACT);
  expect(await user.stored()).toEqual([FACT]);
  expect(readdirSync(user.data, { recursive: true }).join()).not.toContain(".address");
});
