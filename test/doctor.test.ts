import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newUser } from "./support/cli.ts";

test("doctor says why an optional addon did not load, and nothing when both do", async () => {
  const { json, home, env } = newUser();
  const notes = async () =>
    (await json("doctor")).findings.filter(({ detail }) => /did not load/.test(detail));
  expect(await notes()).toEqual([]);

  const preload = join(home, "old-glibc.cjs");
  writeFileSync(
    preload,
    `const { dlopen } = process;
     process.dlopen = (module, file) => {
       if (/usearch|onnxruntime/.test(file)) throw new Error("version GLIBC_2.99 not found\\nRequire stack:");
       dlopen(module, file);
     };`,
  );
  env.NODE_OPTIONS = `--require ${JSON.stringify(preload)}`;
  expect(await notes()).toEqual([
    {
      subject: "onnxruntime-node",
      state: "note",
      detail: expect.stringMatching(/WebAssembly.*GLIBC_2.99 not found$/),
    },
    { subject: "usearch", state: "note", detail: expect.stringMatching(/JavaScript.*GLIBC_2.99 not found$/) },
  ]);
});
