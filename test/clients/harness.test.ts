import { expect, test } from "vitest";
import { developerMachine } from "./harness.ts";

test.each([
  ["claude", "-p"],
  ["codex", "exec"],
  ["gemini", "-p"],
  ["opencode", "run"],
])("%s talks to the scripted model", async (...words) => {
  const { model, run } = await developerMachine();
  model.script({ text: "It is blue." });
  expect(await run(...words, "What colour is the sky?")).toMatchObject({ code: 0, stdout: "It is blue.\n" });
  expect(JSON.stringify(model.requests)).toContain("What colour is the sky?");
});
