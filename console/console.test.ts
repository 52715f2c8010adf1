import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { chatServer } from "../test/support/chat.ts";
import { newServer } from "../test/support/server.ts";

const SCOPE = "personal";
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
afterAll(() => browser.close());

async function visit({ url, key }, place = "", options = {}) {
  const page = await browser.newPage(options);
  onTestFinished(() => page.close());
  const [faults, requested] = [[], []];
  page
    .on("pageerror", (error) => faults.push(error.message))
    .on("request", (request) => requested.push(request.url()));
  await page.goto(`${url}/#key=${key}&scope=${SCOPE}${place}`);
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const shows = (text, within = "body") => page.locator(within).getByText(text).first().waitFor();
  return { page, faults, requested, press, shows };
}

test("a memory is found by typing, explained, edited, pinned and forgotten", async () => {
  const server = await newServer();
  const records = ["Shall we move?", "We moved to Lisbon", "Good for you"].map((text) => ({
    text,
    thread: "t",
    at: "2026-05-08",
  }));
  await server.post("import", { scope: SCOPE, records });
  const { page, press, shows, faults } = await visit(server);
  await shows("Good for you");
  expect(page.url()).not.toContain(server.key);
  await page.keyboard.press("/");
  await page.keyboard.type("Lisbon");
  await page.locator("mark").waitFor();
  await page.keyboard.press("ArrowDown");
  await shows("Why it ranked");
  await shows("Shall we move?", ".detail");

  await press("Edit");
  await page.getByLabel("Text").fill("We moved from Lisbon to Porto");
  await press("Save as a new version");
  await shows("History");
  await press("Pin");
  await shows("pinned", ".detail");
  expect((await server.post("list", { scope: SCOPE, pinned: true })).body).toMatchObject([
    { text: "We moved from Lisbon to Porto" },
  ]);
  await press("Forget");
  await press("Erase every version for good?");
  await shows("Nothing found");
  expect([(await server.post("count", { scope: SCOPE })).body, faults]).toEqual([2, []]);
});

test("a wiki sentence shows its source, and stored markup neither runs nor loads anything", async () => {
  const server = await newServer();
  const markup = `<img src="${server.url}/loaded" onerror="document.title='ran'"> ![x](${server.url}/loaded)`;
  // A passage that has an image is never quoted.
  const frame = `<iframe src="${server.url}/loaded" onload="document.title='ran'"></iframe>`;
  const source = `# Tides\n\nThe harbour of Port Ellen floods at every spring tide. Its keeper wrote ${frame} on the wall.\n`;
  writeFileSync(join(server.user.cwd, "tides.md"), source);
  for (const words of [["init"], ["add", "tides.md"], ["compile"]])
    await server.user.run("wiki", ...words, "--vault", "vault");
  await server.post("remember", { scope: SCOPE, text: markup });
  const { page, shows, requested } = await visit(server);
  await shows(markup);
  await page.keyboard.press("2");
  await page.locator(".row", { hasText: "Tides" }).click();
  await page.locator(".sentence", { hasText: "spring tide" }).click();
  await shows("floods at every spring tide", ".evidence");
  await shows("<iframe", ".evidence");
  expect([await page.title(), requested.filter((url) => url.includes("loaded"))]).toEqual(["bethink", []]);
});

test("a held draft shows its findings, and can be abandoned", async () => {
  const server = await newServer();
  const write = { name: "write_page", input: { path: "wiki/concepts/Tide.md", body: "The moon is cheese." } };
  const { flags } = await chatServer(({ tools, messages }) =>
    tools.length > 0 && messages.at(-1).role !== "tool" ? { calls: [write] } : "Done.",
  );
  writeFileSync(join(server.user.cwd, "tides.md"), "# Tides\n\nThe harbour floods at every spring tide.\n");
  for (const words of [["init"], ["add", "tides.md"], ["compile", ...flags]])
    await server.user.run("wiki", ...words, "--vault", "vault");
  const { page, press, shows } = await visit(server, "&view=wiki&tab=held");
  await page.locator(".row").click();
  await page.locator(".detail .turn").first().waitFor();
  await press("Abandon");
  await press("Delete this draft?");
  await shows("No draft is held");
  expect((await server.post("wiki-status", { scope: SCOPE })).body).toMatchObject({ held: 0, pending: 1 });
});

test("on a phone, with a key that only reads, a lesson shows its attempts and runs appear as they happen", async () => {
  const server = await newServer();
  await server.post("learn-record", {
    scope: SCOPE,
    task: "Ship the release",
    outcome: "failure",
    lesson: "Tag before publishing",
  });
  const key = await server.keyFor({ scopes: [SCOPE] });
  const { page, shows } = await visit({ ...server, key }, "&view=lessons", {
    viewport: { width: 360, height: 700 },
  });
  await page.locator(".row").click();
  await shows("Ship the release");
  expect(await page.getByRole("button", { name: "Edit" }).count()).toBe(0);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  await page.getByRole("link", { name: "runs" }).click();
  await shows("No runs yet");
  await server.post("import", { scope: SCOPE, records: [{ text: "Hi" }] });
  await shows("import", ".list");
});

test("a wrong key is asked for again", async () => {
  const server = await newServer();
  const { page, press, shows } = await visit({ ...server, key: "wrong" });
  await shows("unknown or revoked");
  await page.getByLabel("Key").fill(server.key);
  await press("Sign in");
  await shows("No memories here yet");
  expect(await page.getByRole("alert").count()).toBe(0);
});
