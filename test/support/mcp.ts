import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished } from "vitest";
import { CLI } from "./cli.ts";

export async function connect({ cwd, env }, ...flags) {
  const client = new Client({ name: "test", version: "1" });
  const server = { command: process.execPath, args: [CLI, "mcp", ...flags], cwd, env, stderr: "ignore" };
  await client.connect(new StdioClientTransport(server));
  onTestFinished(() => client.close());
  const call = async (name, input) => {
    const { content, structuredContent, isError } = await client.callTool({ name, arguments: input });
    expect(structuredContent).toBeUndefined();
    return { text: content[0].text, isError };
  };
  return { client, call };
}
