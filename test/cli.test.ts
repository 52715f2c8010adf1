import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { newUser, outcomeOf } from "./support/cli.ts";

const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
const notes = (count) => jsonLines(Array.from({ length: count }, (_, n) => ({ text: `note ${n}`, ref: n })));

test("the demo recalls by meaning, erases for real and leaves nothing behind", async () => {
  const user = newUser({ BETHINK_EMBEDDER: "" });
  user.env.TMPDIR = user.cwd;
  const { code, stdout } = await user.run("demo");
  expect(code).toBe(0);
  expect(stdout).toContain("peanut allergy");
  expect(stdout).toMatch(/[1-9]\d* before, 0 after/);
  expect(readdirSync(user.home, { recursive: true })).toEqual(["work"]);
});

test("a memory is revised, retired, brought back and forgotten", async () => {
  const { run, json } = newUser();
  const old = await json("remember", "I live in Lisbon", "--tag", "home");
  const { id } = await json("remember", "I live in Porto", "--replaces", old.id);
  expect((await json("recall", "live", "--tag", "home")).items).toMatchObject([{ id }]);
  expect((await run("history", id)).stdout).toMatch(
    /replaced\n +I live in Lisbon[\s\S]*current\n +I live in Porto/,
  );
  await run("retire", id);
  expect(await json("list")).toEqual([]);
  await run("unretire", id);
  expect((await run("recall", "live", "--context")).stdout).toContain("[1] I live in Porto");
  expect(await json("forget", id)).toMatchObject({ status: "erased", versions: 2 });
  expect(await run("show", id, "--json")).toMatchObject({ code: 1, stdout: "" });
  expect(await json("check")).toMatchObject({ ok: true });
});

test("in a repository, recall and ids reach personal too, unless a scope is chosen", async () => {
  const { json, enterRepository } = newUser();
  const { id } = await json("remember", "I prefer tabs");
  enterRepository();
  const { scope } = await json("remember", "This project uses tabs");
  expect(scope).toMatch(/^repos\/work-/);
  expect((await json("recall", "tabs")).items).toHaveLength(2);
  expect((await json("recall", "tabs", "--scope", scope)).items).toHaveLength(1);
  expect(await json("show", id)).toMatchObject({ scope: "personal" });
});

test("text may come from stdin or begin with a dash, and never acts on the terminal", async () => {
  const { feed, run, json } = newUser();
  const hostile = "title \x1b]0;x\x07 \x9b2J \r\u202e end";
  const { id } = JSON.parse(
    (await feed(`${hostile}\n`, "remember", "-", "--speaker", "\x1b[1m", "--json")).stdout,
  );
  expect((await json("show", id)).text).toBe(hostile);
  for (const words of [
    ["list"],
    ["show", id],
    ["recall", "title"],
    ["recall", "title", "--context"],
    ["export"],
  ]) {
    const { stdout } = await run(...words);
    expect(stdout).toContain("title");
    expect(stdout).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  }
  await run("remember", "--", "--force is banned");
  expect((await json("recall", "--", "--force")).items[0].text).toBe("--force is banned");
});

test.each([
  [[]],
  [["nonsense"]],
  [["remember", " "]],
  [["recall", "x", "--limit", "0"]],
  [["recall", "x", "--since", "soon"]],
  [["list", "--scope", ""]],
  [["forget"]],
  [["forget", "--all"]],
])("%j is wrong usage", async (words) => {
  expect(await newUser().run(...words)).toMatchObject({ code: 2, stdout: "" });
});

test("a store that is not there is reported, and not made", async () => {
  const { run, cwd } = newUser();
  const stderr = expect.stringContaining("There is no store at");
  expect(await run("list", "--store", "typo.db")).toMatchObject({ code: 0, stderr });
  expect(await run("export", "--store", "typo.db")).toMatchObject({ code: 1, stderr });
  expect(existsSync(join(cwd, "typo.db"))).toBe(false);
});

test("a ~ that no shell has expanded is the home folder", async () => {
  const { run, json, env, home, cwd } = newUser({ BETHINK_STORE: "" });
  Object.assign(env, { HOME: home, BETHINK_CONFIG: join(cwd, "config.json") });
  writeFileSync(env.BETHINK_CONFIG, '{"store": "~/notes.db"}');
  await run("remember", "at home");
  expect(await json("status", "--store", "~/notes.db")).toMatchObject({
    store: join(home, "notes.db"),
    memories: 1,
  });
  expect(readdirSync(cwd)).toEqual(["config.json"]);
});

describe("import and export", () => {
  test("a whole store goes through a pipe with its scopes", async () => {
    const { feed, run, json } = newUser();
    for (const scope of ["a", "b"]) await run("remember", `in ${scope}`, "--scope", scope);
    const { stdout } = await run("export");
    expect((await feed(stdout, "import", "-", "--store", "copy.db")).code).toBe(0);
    expect((await run("export", "--store", "copy.db")).stdout).toBe(stdout);
    await run("forget", "--all", "--yes", "--scope", "a");
    expect((await json("status")).memories).toBe(1);
  });

  test("an exported file is private, and never takes the store's place", async () => {
    const { run, cwd, env } = newUser();
    await run("remember", "precious");
    await run("export", "backup.jsonl");
    expect(readdirSync(cwd)).toEqual(["backup.jsonl"]);
    expect(statSync(join(cwd, "backup.jsonl")).mode & 0o777).toBe(0o600);
    expect((await run("export", env.BETHINK_STORE)).code).toBe(1);
    expect(readFileSync(env.BETHINK_STORE, "latin1")).toMatch(/^SQLite/);
  });

  test("faults and conflicts are given by file and line", async () => {
    const { run, cwd } = newUser();
    const first = '{"text": "one", "ref": "a"}\n\n';
    for (const third of ['{"size": 3}', "{oops", '{"text": "other", "ref": "a"}']) {
      writeFileSync(join(cwd, "chat.jsonl"), `${first}${third}\n{"text": "last"}\n`);
      const stderr = expect.stringContaining("chat.jsonl line 3");
      expect(await run("import", "chat.jsonl")).toMatchObject({ code: 1, stderr });
    }
  });

  test("Ctrl-C stops an import that is waiting for input, and a second run finishes it", async () => {
    const { start, feed, json } = newUser();
    const child = start("import", "-");
    child.stdin.write(notes(250));
    await expect.poll(async () => (await json("status")).memories, { timeout: 60_000 }).toBeGreaterThan(0);
    child.kill("SIGINT");
    expect(await outcomeOf(child)).toMatchObject({ code: 130, stderr: expect.stringContaining("Stopped.") });
    await feed(notes(300), "import", "-");
    expect((await json("status")).memories).toBe(300);
  });

  test("a reader that leaves early ends an export quietly", async () => {
    const { start, feed } = newUser();
    await feed(notes(2000), "import", "-");
    const child = start("export");
    child.stdout.once("data", () => child.stdout.destroy());
    expect(await Promise.all([text(child.stderr), once(child, "close")])).toEqual(["", [0, null]]);
  });
});
