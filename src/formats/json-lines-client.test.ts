import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { JsonLinesClient } from "./json-lines-client.ts";

const start = (script: string) => spawn(process.execPath, ["-e", script]);

test("requests made together are answered in order", async () => {
  const client = new JsonLinesClient(start("process.stdin.pipe(process.stdout)"), 60);
  expect(await Promise.all([client.ask({ n: 1 }), client.ask({ n: 2 })])).toEqual([{ n: 1 }, { n: 2 }]);
  client.close();
});

test("a silent program times out, and is killed on closing", async () => {
  const child = start("setInterval(() => {}, 1000)");
  const client = new JsonLinesClient(child, 0.1);
  await expect(client.ask({})).rejects.toThrow("No reply came in 0.1 seconds");
  await expect(client.ask({})).rejects.toThrow("ended without a reply");
  client.close("SIGKILL");
  expect(await once(child, "close")).toEqual([null, "SIGKILL"]);
});
