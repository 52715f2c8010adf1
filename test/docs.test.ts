import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, inject, test } from "vitest";
import { createProgram } from "../src/surfaces/cli/program.ts";
import { chatServer } from "./support/chat.ts";
import { CLI, newUser } from "./support/cli.ts";

const ROOT = join(import.meta.dirname, "..");
const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync(join(ROOT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

const run = promisify(execFile);
const read = (page) => readFileSync(join(ROOT, page), "utf8");
const blocksOf = (page, language) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, "gms"))].map(([, code]) => code);

test("the tour runs as written", async () => {
  const { env } = newUser({ BETHINK_ENTAILER: "none" });
  const script = `set -e; bethink() { "${process.execPath}" "${CLI}" "$@"; }\n${blocksOf("docs/tutorial.md", "sh").join("")}\nrm -rf $TOUR`;
  const { stdout } = await run("bash", ["-c", script], { cwd: ROOT, env });
  const [before, after] = stdout.split("Erased ");
  expect(before).toMatch(/48,000.*rolls the launch back.*Restore the backup once/s);
  expect(after).toContain("bethink wiki purge");
  expect(after).not.toContain("48,000");
});

/** A page's examples take a store and a scope as given. Those that need an outside service or the reader's own code are not run. */
const PRELUDE = `
  import * as bethink from "BUILD/index.mjs";
  import * as testing from "BUILD/testing.mjs";
  Object.assign(globalThis, bethink, testing);
  const store = await bethink.open({ path: ":memory:" });
  const [ana, scope] = [store.scope("users/ana"), store.scope("users/ana")];
  const [claim, source, messages] = ["It rains.", "It rains.", []];`;
const NEEDS_MORE = /your[A-Z]|WithMy|https:|postgres:|\/srv\//;

test.each(PAGES.filter((page) => blocksOf(page, "ts").some((code) => !NEEDS_MORE.test(code))))(
  "the code of %s runs",
  async (page) => {
    const { cwd, env } = newUser({ BETHINK_ENTAILER: "none", BETHINK_RERANKER: "none" });
    const blocks = blocksOf(page, "ts").filter((code) => !NEEDS_MORE.test(code));
    const program = [
      PRELUDE.replaceAll("BUILD", pathToFileURL(inject("build")).href),
      ...blocks.map((code) => `{${code.replace(/^import .*$/gm, "")}}`),
      'console.log("ran"); process.exit(0);',
    ];
    const { stdout } = await run(process.execPath, ["--input-type=module", "--eval", program.join("\n")], {
      cwd,
      env,
    });
    expect(stdout).toMatch(/ran\n$/);
  },
);

test("every command and flag that the docs show exists", async () => {
  const program = await createProgram();
  const unknown = PAGES.flatMap((page) =>
    [...read(page).matchAll(/(?:^|`|\| |npx )bethink ([a-z][^`|#\n>]*)/gm)]
      .filter(([whole]) => whole.startsWith("`") || blocksOf(page, "sh").join().includes(whole))
      .flatMap(([, line]) =>
        unknownIn(program, line.replace(/"[^"]*"|'[^']*'/g, "X").split(/\s+/)).map(
          (word) => `${page}: ${word} in ${line}`,
        ),
      ),
  );
  expect(unknown).toEqual([]);
});

function unknownIn(program, words) {
  const path = [program];
  for (const word of words) path.push(...path.at(-1).commands.filter((command) => command.name() === word));
  const flags = [...path, ...path.at(-1).commands].flatMap(({ options }) => options.map(({ long }) => long));
  return path.length === 1
    ? [words[0]]
    : words.filter((word) => /^--[a-z-]+$/.test(word) && ![...flags, "--help"].includes(word));
}

test("every link between pages leads somewhere, and the README lists every page", () => {
  const links = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:|#)([^)#\s]+)/g)].map(([, target]) => join(dirname(page), target)),
  );
  expect(links.filter((link) => !existsSync(join(ROOT, link)))).toEqual([]);
  expect(PAGES.slice(1).filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
});

test("the example chat remembers a user between runs, and tells no other", async () => {
  const { cwd, env } = newUser();
  const { baseUrl, requests } = await chatServer(() => "Noted.");
  const built = (name) => JSON.stringify(pathToFileURL(join(inject("build"), name)).href);
  // Beside the build it finds the AI SDK.
  const example = join(inject("build"), "chat-example.mjs");
  writeFileSync(
    example,
    read("examples/chat/chat.mjs")
      .replace('"bethink"', built("index.mjs"))
      .replace('"bethink/ai-sdk"', built("ai-sdk.mjs")),
  );
  for (const [user, line] of [
    ["ana", "I live in Porto"],
    ["ana", "Where do I live?"],
    ["ben", "Where do I live?"],
  ]) {
    const chat = run(process.execPath, [example, user, baseUrl, "scripted"], { cwd, env });
    chat.child.stdin.end(`${line}\n`);
    expect((await chat).stdout).toBe("Noted.\n");
  }
  expect(requests.map(({ prompt }) => prompt.includes("Porto"))).toEqual([true, true, false]);
});
