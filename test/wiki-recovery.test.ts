import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { scriptedServer } from "../src/surfaces/testing/index.ts";
import { newUser, outcomeOf } from "./support/cli.ts";
import { scratchFolder, times } from "./support/store.ts";
import {
  BRIDGE,
  citing,
  copying,
  crewOf,
  FERRY,
  failing,
  judging,
  scratchWiki,
  sourcesIn,
  staffedWiki,
  TUNNEL,
  turn,
} from "./support/wiki.ts";

const PAGE = "wiki/sources/Harbour Bridge.md";
const rejecting = (words) =>
  judging((text) => (text.includes(words) ? { verdict: "contradicted", critical: true } : {}));
const statuses = async (wiki) => (await wiki.sources()).map(({ status }) => status);

function correctBranch(git, batch, files) {
  const folder = join(scratchFolder(), "draft");
  git("worktree", "add", "-q", folder, `bethink/${batch}`);
  for (const [path, change] of Object.entries(files))
    writeFileSync(join(folder, path), change(readFileSync(join(folder, path), "utf8")));
  git("-C", folder, "commit", "-qam", "Correct");
  git("worktree", "remove", folder);
}

test("a writer's outage is retried three times, and a failed first draft leaves its sources pending", async () => {
  const { wiki, crew, add } = await staffedWiki({ write: () => failing() });
  await add(BRIDGE);
  await expect(wiki.compile()).rejects.toMatchObject({ failure: "outage" });
  expect([crew.count("write"), await statuses(wiki), await wiki.held()]).toEqual([4, ["pending"], []]);
  crew.write = (request) => (crew.count("write") < 8 ? failing() : copying()(request));
  expect((await wiki.compile()).batches).toMatchObject([{ status: "published" }]);
});

test.each(["compile", "resume"])(
  "a reviewer's outage keeps the draft and starts a cooldown; a later %s goes on at review",
  async (way) => {
    const { store, wiki, crew, add, git } = await staffedWiki({ review: () => failing() });
    await add(BRIDGE);
    const { run, status } = await wiki.compile().catch((error) => error);
    expect([status, (await wiki.held())[0].status]).toEqual(["waiting", "waiting"]);
    crew.review = judging();
    await expect(wiki.compile()).rejects.toThrow("left alone until");
    await wiki.resume();
    expect((await wiki.compile({ model: "none" })).batches).toEqual([]);

    expect((await (way === "compile" ? wiki.compile() : store.runs.resume(run))).batches).toMatchObject([
      { status: "published" },
    ]);
    expect([crew.count("write"), git("branch", "--list", "bethink/*")]).toEqual([1, ""]);
  },
);

test("one bad source in a batch of three is held with an inbox entry, and the other two are published", async () => {
  const { wiki, crew, add } = await staffedWiki({ review: rejecting("ferry") });
  await add(BRIDGE, FERRY, TUNNEL);
  await wiki.compile({ repairs: 0 });
  expect(await statuses(wiki)).toEqual(["compiled", "held", "compiled"]);
  const [{ id }] = await wiki.held();
  expect(await wiki.inbox()).toMatchObject([{ kind: "held", batch: id }]);
  expect((await wiki.draft(id)).diff).toContain("+The ferry leaves at dawn.");
  expect((await wiki.compile()).batches).toEqual([]);

  crew.review = judging();
  await wiki.retry(id);
  expect(await wiki.status()).toMatchObject({ pages: 3, held: 0, inbox: 0 });
});

test("a source that overflows the writer's context fails alone, and companions are never parted", async () => {
  const tooLong = () => Response.json({ error: { message: "prompt is too long" } }, { status: 400 });
  const { wiki, write } = await staffedWiki({
    write: (request) => (request.prompt.includes("ferry leaves") ? tooLong() : copying()(request)),
  });
  write("raw/a.md", BRIDGE);
  write("raw/a.en.txt", TUNNEL);
  write("raw/b.md", FERRY);
  expect((await wiki.compile()).batches).toMatchObject([
    { status: "published", sources: ["Tunnel", "Harbour Bridge"] },
    { status: "failed", sources: ["Ferry"] },
  ]);
});

test("a writer's failure in a review repair holds the draft, and abandoning it requeues its source", async () => {
  const { wiki, add } = await staffedWiki({ review: rejecting("1932"), repair: () => failing(401) });
  await add(BRIDGE);
  const [{ batch, status, reason }] = (await wiki.compile()).batches;
  expect([status, reason]).toEqual(["held", expect.stringContaining("failed during a repair")]);
  await wiki.abandon(batch);
  expect(await wiki.status()).toMatchObject({ pending: 1, held: 0, inbox: 0 });
});

test("a branch that a person corrects is retried as it stands, and Gate 1 guards the log and raw/ in it too", async () => {
  const { wiki, add, git, said } = await staffedWiki({ write: copying((body) => `${body} It is loved.`) });
  await add(BRIDGE);
  const [{ batch }] = (await wiki.compile({ repairs: 0 })).batches;
  const correct = (files) => correctBranch(git, batch, files);
  correct({
    [PAGE]: (text) => text.replace(" It is loved.", ""),
    "log.md": () => "Nothing.\n",
    "raw/Harbour Bridge.md": () => "Else.",
  });
  await wiki.retry(batch, { repairs: 0 });
  expect((await wiki.draft(batch)).findings.map(({ rule }) => rule)).toEqual(["path", "log"]);
  correct({ "log.md": () => "# Log\n\n", "raw/Harbour Bridge.md": () => BRIDGE });
  await wiki.retry(batch, { repairs: 0 });
  expect(await said(PAGE)).toHaveLength(4);
});

/** A draft that a served model held for the word "1932", in a store that has no model of its own. */
async function heldDraft() {
  const crew = crewOf({ review: rejecting("1932") });
  const server = await scriptedServer(crew.script);
  onTestFinished(() => server.close());
  const made = await scratchWiki();
  await made.add(BRIDGE);
  const { run, batches } = await made.wiki.compile({
    model: "openai-compatible/own",
    baseUrl: server.baseUrl,
    repairs: 0,
  });
  const statusOf = async (id) => (await made.store.runs.show(id)).status;
  return { ...made, crew, run, id: batches[0].batch, statusOf };
}

test("a retry that names no model has the draft's own review the correction, and ends the held run", async () => {
  const { wiki, git, read, crew, id, run, statusOf } = await heldDraft();
  expect(await statusOf(run)).toBe("held");
  correctBranch(git, id, { [PAGE]: (text) => text.replace("opened in 1932", "was opened") });
  await wiki.retry(id);
  expect(read(PAGE)).toMatch(/review: reviewed.*was opened/s);
  expect([crew.count("write"), crew.count("review"), await statusOf(run)]).toEqual([1, 2, "done"]);
});

test("a retry that cannot have a model refuses, and leaves the draft as it is", async () => {
  const { store, wiki, git, id, run } = await heldDraft();
  correctBranch(git, id, { [PAGE]: (text) => text.replace("opened in 1932", "was opened") });
  const tip = git("rev-parse", `bethink/${id}`);
  await expect(wiki.retry(id, { model: "none" })).rejects.toThrow("needs a writer");
  await store.runs.delete(run);
  await expect(wiki.retry(id)).rejects.toThrow("own writer, openai-compatible/own");
  expect([git("rev-parse", `bethink/${id}`), await wiki.pages()]).toEqual([tip, []]);
});

test("a retry in an outage keeps the findings, and stops waiting once the draft is published", async () => {
  const { wiki, crew, id, statusOf } = await heldDraft();
  const { findings } = await wiki.draft(id);
  crew.review = () => failing();
  const { run } = await wiki.retry(id).catch((error) => error);
  expect([findings.length > 0, (await wiki.draft(id)).findings, await statusOf(run)]).toEqual([
    true,
    findings,
    "waiting",
  ]);
  crew.review = judging();
  await wiki.resume();
  await wiki.retry(id);
  expect([await statuses(wiki), await statusOf(run)]).toEqual([["compiled"], "done"]);
});

test("a corrected draft that was in conflict is never written anew", async () => {
  const { wiki, crew, add, git, write } = await staffedWiki();
  crew.review = (request) => {
    write(PAGE, "---\ntitle: Harbour Bridge\ntype: source\n---\n\nMy own page.\n");
    return judging()(request);
  };
  await add(BRIDGE);
  const [{ batch }] = (await wiki.compile()).batches;
  correctBranch(git, batch, { [PAGE]: (text) => text.replace("opened in 1932", "was opened") });
  for (const _ of times(2, String)) await wiki.retry(batch);
  expect([crew.count("write"), (await wiki.draft(batch)).diff]).toEqual([
    1,
    expect.stringContaining("was opened"),
  ]);
});

test.each([
  [
    "other lines is merged",
    (text) => text.replace("type: source", "type: source\ntags: [mine]"),
    "published",
  ],
  ["the same lines holds the draft", (text) => text.replace("49 metres", "49 metres (mine)"), "held"],
])("an edit made during a compile to %s, and stays", async (_, edit, status) => {
  const { wiki, crew, add, read, write } = await staffedWiki();
  await add(BRIDGE);
  await wiki.compile();
  crew.write = ({ prompt }) =>
    turn([
      "edit_page",
      { path: PAGE, old: "The deck", new: `A ferry leaves at dawn.${citing(prompt, "dawn")} The deck` },
    ]);
  crew.review = (request) => {
    if (!read(PAGE).includes("mine")) write(PAGE, edit(read(PAGE)));
    return judging()(request);
  };
  await add(FERRY);
  const [outcome] = (await wiki.compile()).batches;
  expect([outcome.status, read(PAGE)]).toEqual([status, expect.stringContaining("mine")]);
  if (status === "held") await wiki.retry(outcome.batch);
  expect(read(PAGE)).toMatch(/mine[\s\S]*dawn|dawn[\s\S]*mine/);
});

test("a writer need not wait for a batch; a pause stops the next, and a source removed meanwhile is not published", async () => {
  const { wiki, crew, add } = await staffedWiki();
  await add(BRIDGE, FERRY, TUNNEL, "# Tram\n\nThe tram is green.\n");
  crew.review = async (request) => {
    if (crew.count("review") === 1) await Promise.all([wiki.remove("Ferry"), wiki.pause()]);
    return judging()(request);
  };
  await expect(wiki.compile()).rejects.toMatchObject({ status: "held" });
  expect(await wiki.status()).toMatchObject({ paused: true, pages: 0, pending: 3 });
  await wiki.resume();
  await wiki.compile();
  expect(await wiki.status()).toMatchObject({ pages: 3, pending: 0 });
});

test("forgetting a message erases the journal and the held draft that quote it", async () => {
  const { store, scope, wiki } = await staffedWiki({ review: rejecting("Zanzibarite") });
  const { id } = await scope.remember("The codename is Zanzibarite.", { thread: "launch" });
  await wiki.add({ threads: ["launch"] });
  const { run } = await wiki.compile({ repairs: 0 });
  await scope.forget({ id });
  expect((await store.runs.show(run, { steps: true })).steps).toEqual([]);
  expect(await wiki.status()).toMatchObject({ sources: 0, held: 0, inbox: 0 });
});

test("a late source costs the model what an early one did", async () => {
  const { wiki, add } = await staffedWiki();
  const note = (number) =>
    `# Note ${number}\n\nIn week ${number} the crew met Mara Quill. They thanked Mara Quill for plan ${number}.\n`;
  const costAfter = async (from, count) => {
    await add(...times(count, (place) => note(from + place)));
    await wiki.compile({ model: "none" });
    await add(note(from + count));
    return (await wiki.compile()).usage.inputTokens;
  };
  const early = await costAfter(0, 20);
  expect(await costAfter(100, 100)).toBeLessThan(1.25 * early);
});

test("all of a 3 MB source is read, and after a kill at part 15 the same command resumes at part 15", async () => {
  const user = newUser();
  const paragraph = (number) => `Plot ${number} is clay.${" It drains slowly".repeat(55)}.`;
  writeFileSync(join(user.cwd, "survey.md"), `# Survey\n\n${times(3_200, paragraph).join("\n\n")}`);
  await user.run("wiki", "init");
  await user.run("wiki", "add", "survey.md");
  const [read, parts] = [new Set(), []];
  let child: ReturnType<typeof user.start>;
  const crew = crewOf({
    write({ prompt }) {
      const [{ passages }] = sourcesIn(prompt);
      parts.push(Number(/This is part (\d+)/.exec(prompt)[1]));
      if (parts.length === 15) child.kill("SIGKILL");
      for (const { cite } of passages) read.add(cite);
      return turn([
        "write_page",
        {
          path: `wiki/topics/Part ${parts.at(-1)}.md`,
          body: passages[0].text.split(". ")[0].concat(".", passages[0].cite),
        },
      ]);
    },
  });
  const server = await scriptedServer(crew.script);
  onTestFinished(server.close);
  const command = ["wiki", "compile", "--model", "openai-compatible/m", "--base-url", server.baseUrl];
  child = user.start(...command);
  await once(child, "close");
  expect(await user.run(...command)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Published Survey"),
  });
  expect(parts.slice(13, 17)).toEqual([14, 15, 15, 16]);
  expect([read.size, crew.count("review")]).toEqual([3_200, parts.length - 1]);
});

test("a kill at any call of git that writes leaves the vault valid and an uncommitted edit intact", async () => {
  const user = newUser();
  const { wiki, root, path, add, read, write } = await scratchWiki();
  await add(BRIDGE);
  await wiki.compile();
  // It kills bethink in place of the Nth such call, and in a merge also leaves what a dying git would.
  const bin = join(user.home, "bin");
  mkdirSync(bin);
  const script = `#!/bin/sh
case "$*" in *" update-index "*|*" commit "*|*" fast-import "*|*" update-ref "*|*" merge "*)
  echo >> "${bin}/calls"
  if [ $(wc -l < "${bin}/calls") -eq $(cat "${bin}/fatal") ]; then
    case "$*" in *" merge "*)
      for to; do :; done
      for file in index.md .bethink/ledger.jsonl; do "$REAL_GIT" show "$to:$file" | head -c 40 > "$file"; done
      : > .git/index.lock;;
    esac
    kill -9 $PPID; exit 1
  fi;;
esac
exec "$REAL_GIT" "$@"`;
  writeFileSync(join(bin, "git"), script, { mode: 0o755 });
  const real = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  Object.assign(user.env, { PATH: `${bin}:${user.env.PATH}`, REAL_GIT: real, BETHINK_STORE: path });

  let kills = 0;
  for (; ; kills++) {
    write(`raw/note ${kills}.md`, `# Note ${kills}\n\nThe crew met Mara Quill in week ${kills}.\n`);
    write(PAGE, `${read(PAGE)}\nEdit ${kills} is mine.\n`);
    writeFileSync(join(bin, "calls"), "");
    writeFileSync(join(bin, "fatal"), String(kills + 1));
    const { code } = await user.run("wiki", "compile", "--vault", root);
    expect(await wiki.lint()).toMatchObject({ ok: true });
    await wiki.compile();
    expect(read(PAGE).match(/is mine/g)).toHaveLength(kills + 1);
    expect(await wiki.status()).toMatchObject({ pending: 0, pages: kills + 3 });
    if (code === 0) break;
  }
  expect(kills).toBeGreaterThanOrEqual(7);
});

test("the command line: stdin, a batch model, exit codes and watching", async () => {
  const user = newUser();
  const vault = join(user.cwd, "my wiki");
  await user.run("wiki", "init", "--vault", vault);
  expect((await user.feed(FERRY, "wiki", "add", "-")).stdout).toContain("Added Ferry");
  expect(await user.run("wiki", "add", "nowhere.pdf")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("nowhere.pdf"),
  });
  const batch = ["wiki", "compile", "--model", "batch/m", "--batch-dir", "batch"];
  expect((await user.run(...batch, "--dry-run")).stdout).toContain("1 source in 1 batch. About 2 calls");
  expect([(await user.run(...batch)).code, (await user.run(...batch)).code]).toEqual([3, 3]);
  expect(readdirSync(join(user.cwd, "batch"))).toHaveLength(1);

  const watching = user.start("wiki", "compile", "--watch");
  const ended = outcomeOf(watching);
  const published = async (name) => {
    while (!existsSync(join(vault, "wiki/sources", name))) await sleep(50);
  };
  await published("Ferry.md");
  writeFileSync(join(vault, "raw/tunnel.md"), TUNNEL);
  await published("Tunnel.md");
  watching.kill("SIGINT");
  expect((await ended).code).toBe(130);
  const { items } = await user.json("wiki", "search", "lanes");
  expect((await user.run("wiki", "get", "Tunnel", "--lines", `${items[0].from}-`)).stdout).toMatch(
    /^The tunnel was dug/,
  );
});
