/** The wiki with no chat model. */
import { once } from "node:events";
import { existsSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { addToWiki, wikiStatus } from "../src/features/wiki/operations/index.ts";
import { callAs } from "../src/operations/operation.ts";
import { loadConfig } from "../src/services/config.ts";
import { openServices } from "../src/services/services.ts";
import { bytesOf, recalled, scratchFolder, scratchStore, times } from "./support/store.ts";
import { BRIDGE, FERRY, scratchWiki, TUNNEL } from "./support/wiki.ts";

const PAGE = "wiki/sources/Harbour Bridge.md";

test("sources become cited, cross-linked pages, which search and recall find", async () => {
  const { wiki, scope, add, git, read } = await scratchWiki();
  await add(BRIDGE, FERRY);
  expect(await wiki.status()).toMatchObject({ pages: 0, pending: 2 });
  const { batches } = await wiki.compile();

  expect(batches).toMatchObject([{ status: "published", sources: ["Harbour Bridge", "Ferry"] }]);
  expect(await wiki.lint()).toMatchObject({ ok: true, findings: [] });
  expect(git("status", "--porcelain")).toBe("");
  expect(git("log", "-1", "--format=%P").split(" ")).toHaveLength(2);
  expect(read("index.md")).toContain("[[wiki/entities/Mara Quill|Mara Quill]]");
  expect((await wiki.graph()).links).toContainEqual({
    from: "wiki/sources/Ferry.md",
    to: "wiki/entities/Mara Quill.md",
  });

  const { review, sentences } = await wiki.sentences("Mara Quill");
  expect(review).toBe("unreviewed");
  expect(sentences).toHaveLength(3);
  for (const { text, evidence } of sentences)
    expect(read(evidence[0].file).slice(evidence[0].start, evidence[0].end)).toContain(text);

  const [hit] = (await wiki.search("how wide is the deck?")).items;
  expect((await wiki.get(hit.page, { from: hit.from, to: hit.to })).text).toContain("49 metres");
  expect((await recalled(scope, "ferry dawn"))[0]).toContain("The ferry leaves at dawn.");
  expect((await wiki.ask("When did the bridge open?")).answer).toContain("1932");
  expect((await wiki.compile()).batches).toEqual([]);
});

test("a vault is found from its scope alone, and its pages are in the recall of attached scopes only", async () => {
  const { store, wiki, scope, add } = await scratchWiki();
  await add(FERRY);
  await wiki.compile();
  await wiki.init({ also: ["team"] });
  expect((await scope.wiki().search("ferry")).items).toHaveLength(1);
  expect(await recalled(store.scope("team"), "ferry")).toHaveLength(1);
  expect(await recalled(store.scope("other"), "ferry")).toEqual([]);
  await expect(store.scope("other").wiki().status()).rejects.toMatchObject({ code: "not_found" });
  await store.scope("team").wiki().detach();
  expect(await recalled(store.scope("team"), "ferry")).toEqual([]);
});

test("commands in a text file of any name are never run together", async () => {
  const { wiki, read } = await scratchWiki();
  const path = join(scratchFolder(), "README.Debian");
  writeFileSync(path, "Setup\n\nTo install it, run:\n\n    apt-get install libssl-dev\n    make install\n");
  await wiki.add({ places: [path] });
  expect((await wiki.compile()).batches).toMatchObject([{ status: "published" }]);
  expect(read("text/Setup.md")).toContain("    apt-get install libssl-dev\n    make install");
  expect(read("wiki/sources/Setup.md")).toMatch(/libssl-dev\[.*\n- make install\[/);
});

test("a bad file is refused by name, and the rest of its folder goes on", async () => {
  const { wiki } = await scratchWiki();
  const folder = scratchFolder();
  for (const [name, text] of Object.entries({
    "a/notes.md": BRIDGE,
    "b/notes.md": FERRY,
    "empty.txt": "",
    "logo.png": "x",
  })) {
    mkdirSync(join(folder, name, ".."), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  const { sources, refused } = await wiki.add({ places: [folder, join(folder, "missing.md")] });
  expect(sources.map(({ raw }) => raw)).toEqual(["raw/notes.md", "raw/notes 2.md"]);
  expect(refused.map(({ name }) => name)).toEqual([join(folder, "empty.txt"), join(folder, "missing.md")]);
  expect((await wiki.add({ places: [join(folder, "a")] })).sources).toMatchObject([{ status: "duplicate" }]);
});

test("a fetched page keeps its URL; a bot check, an error page and a private address are refused", async () => {
  const { wiki } = await scratchWiki();
  const pages = {
    "/post": `<title>Tides</title><article><p>${"The tide turns twice a day in the harbour. ".repeat(20)}</p></article>`,
    "/wall":
      "<title>Just a moment...</title><p>Checking your browser before accessing this site. Enable JavaScript and cookies to continue.</p>",
  };
  const server = createServer(({ url }, response) =>
    response.writeHead(url in pages ? 200 : 404, { "content-type": "text/html" }).end(pages[url]),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  const [post, wall, gone] = ["post", "wall", "gone"].map(
    (path) => `http://127.0.0.1:${server.address().port}/${path}`,
  );

  expect((await wiki.add({ places: [post] })).refused[0].reason).toContain("private address");
  const { sources, refused } = await wiki.add({ places: [wall, post, gone], allowPrivate: true });
  expect(sources).toMatchObject([{ name: "Tides", raw: "raw/post.html", origin: post }]);
  expect(refused.map(({ name }) => name)).toEqual([wall, gone]);
});

test("names stay readable and apart: Chinese titles, equal titles, Model 4.5 and Model 4.6", async () => {
  const { wiki } = await scratchWiki();
  const texts = [
    "# 北京的桥\n\n这座桥于1932年建成通车。\n",
    "# 北京的桥\n\n另一座桥建于1988年。\n",
    "# A/B: what? [1]\n\nModel 4.5 was shipped in May.\n\nModel 4.5 pleased its users at once.\n\nThen came Model 4.6, which was faster.\n\nModel 4.6 was tried by few.\n",
  ];
  await wiki.add({ texts: texts.map((text) => ({ text })) });
  await wiki.compile();
  expect((await wiki.pages()).map(({ page }) => page)).toEqual([
    "wiki/entities/Model 4.5.md",
    "wiki/entities/Model 4.6.md",
    "wiki/sources/A B - what 1.md",
    "wiki/sources/北京的桥 2.md",
    "wiki/sources/北京的桥.md",
  ]);
  expect((await wiki.lint()).findings).toEqual([]);
  expect((await wiki.search("通车")).items[0].text).toContain("1932");
});

test("a source's markup stays text on a page, and a citation of subtitles gives the time", async () => {
  const { wiki, said, read } = await scratchWiki();
  const tricky = "Type <script>alert(1)</script> or %%hide%% with #tag and $5 ^abcde";
  const captions = "1\n00:12:05,000 --> 00:12:08,000\nThe lighthouse is red.\n";
  await wiki.add({
    texts: [
      { text: `Markup\n\n${tricky}`, name: "m.txt" },
      { text: captions, name: "talk.srt" },
    ],
  });
  await wiki.compile();
  expect(await said("Markup")).toContain(tricky);
  expect(read("wiki/sources/Markup.md")).toContain("\\<script>");
  expect(read("wiki/sources/talk.md")).toContain("|talk, 12:05]]");
  expect((await wiki.lint()).findings).toEqual([]);
});

test("a table is quoted as a table, with a citation in each row", async () => {
  const { wiki, add, read } = await scratchWiki();
  await add(
    "# Tolls\n\n| Vehicle | Toll  |\n| ------- | ----- |\n| `Car`   | Four. Cash \\| card |\n| Bus     |       |\n",
  );
  await wiki.compile();
  expect(read("wiki/sources/Tolls.md").replace(/\[\^.*?\]/g, "*")).toContain(
    "| Vehicle | Toll |\n| --- | --- |\n| Car | Four. Cash \\| card* |\n| Bus | * |\n",
  );
});

test.each(["committed", "uncommitted"])(
  "%s edits to a page's text and tags are indexed, and survive a compile",
  async (how) => {
    const { wiki, add, read, write, git } = await scratchWiki();
    await add(BRIDGE);
    await wiki.compile();
    const page = "wiki/entities/Mara Quill.md";
    const edited = read(page)
      .replace("type: entity", "type: entity\ntags: [family] # mine")
      .replace("## From", "She was my grandmother.\n\n## From");
    write(page, `\ufeff${edited.replaceAll("\n", "\r\n")}`);
    write("diary.md", "Not the wiki's.");
    if (how === "committed") git("commit", "-qam", "Edit");
    expect((await wiki.search("grandmother")).items[0]).toMatchObject({ page, from: 8 });

    await add(FERRY);
    await wiki.compile();
    expect(read(page)).toMatch(/tags: \[family\] # mine[\s\S]*She was my grandmother\.[\s\S]*Its captain/);
    expect(git("status", "--porcelain")).toBe("?? diary.md");
    expect(await wiki.lint()).toMatchObject({
      ok: true,
      findings: [{ severity: "warning", rule: "uncited" }],
    });
  },
);

test("files in raw/ count: dropped, corrected, moved and deleted", async () => {
  const { wiki, root, write, said, everything } = await scratchWiki();
  write("raw/bridge.md", BRIDGE);
  write("raw/blank.md", "");
  write("raw/assets/chart.md", TUNNEL);
  expect(await wiki.estimate()).toMatchObject({ sources: ["Harbour Bridge"], calls: 0 });
  expect(await wiki.compile()).toMatchObject({
    batches: [{ sources: ["Harbour Bridge"] }],
    refused: [{ name: "raw/blank.md" }],
  });

  write("raw/bridge.md", BRIDGE.replace("49 metres", "52 metres"));
  await wiki.compile();
  expect(await said(PAGE)).toEqual(
    expect.arrayContaining(["The Harbour Bridge opened in 1932.", "The deck is 52 metres wide."]),
  );
  expect(await everything()).not.toContain("49 metres");

  renameSync(join(root, "raw/bridge.md"), join(root, "raw/span.md"));
  expect((await wiki.compile()).batches).toEqual([]);
  expect(await wiki.sources()).toMatchObject([{ raw: "raw/span.md", status: "compiled" }]);

  rmSync(join(root, "raw/span.md"));
  await wiki.compile();
  expect(await wiki.lint()).toMatchObject({ pages: 0, findings: [] });
});

test("remove withdraws what rested only on a source, and purge takes it out of history", async () => {
  const { wiki, scope, add, said, git, everything } = await scratchWiki();
  await add(BRIDGE, FERRY);
  await wiki.compile();
  await add(TUNNEL);
  await wiki.compile();
  expect(await wiki.remove("Harbour Bridge")).toMatchObject({ withdrawn: 6 });
  expect(await said("Mara Quill")).toEqual(["Its captain once worked for Mara Quill."]);
  expect(await recalled(scope, "deck metres")).toEqual([]);
  expect((await wiki.lint()).findings).toEqual([]);

  const objects = () => git("cat-file", "--batch-all-objects", "--batch");
  const before = await everything();
  expect(objects()).toContain("49 metres");
  expect(await wiki.purge("Harbour Bridge")).toMatchObject({ removed: true, remains: [] });
  expect(objects()).not.toMatch(/49 metres|Harbour|steel is patient/);
  expect(await everything()).toBe(before);
  expect(git("status", "--porcelain") + git("fsck", "--no-dangling")).toBe("");
  expect((await wiki.undo()).sources).toEqual(["Tunnel"]);
});

test("forgetting a message withdraws its sentences, and the receipt names the purge that removes the rest", async () => {
  const { wiki, scope, path, git, everything } = await scratchWiki();
  await scope.import([
    { text: "The launch is on Tuesday.", speaker: "Ana", thread: "launch" },
    { text: "The codename is Zanzibarite.", speaker: "Ben", thread: "launch" },
  ]);
  await wiki.add({ threads: ["launch"] });
  await wiki.compile();
  const [secret] = (await scope.recall("Zanzibarite", { kind: "message", limit: 1 })).items;
  const { withdrawn, remains } = await scope.forget({ id: secret.id });

  expect(withdrawn).toBe(1);
  expect(await everything()).toContain("The launch is on Tuesday.");
  expect(git("grep", "-c", "-e", "Zanzibarite", "-e", "Tuesday", "--", "raw")).toMatch(/:1$/);
  expect(bytesOf(path) + (await everything())).not.toMatch(/zanzibarite/i);
  const [, key] = /^bethink wiki purge (\w+) --vault /.exec(remains[0].command);
  expect(await wiki.purge(key)).toMatchObject({ removed: false });
  expect(git("cat-file", "--batch-all-objects", "--batch")).not.toContain("Zanzibarite");

  expect((await scope.forget({ all: true })).withdrawn).toBe(1);
  expect(bytesOf(path)).not.toMatch(/tuesday|users\/ana/);
});

test("another store can use the vault, and does not take its threads for forgotten", async () => {
  const { wiki, scope, root } = await scratchWiki();
  await scope.remember("The launch is on Tuesday.", { thread: "launch" });
  await wiki.add({ threads: ["launch"] });
  const other = (await scratchStore()).scope;
  await other.wiki(root).compile();
  expect(await recalled(other, "launch")).toEqual([expect.stringContaining("Tuesday")]);
});

test("a remote caller reads by scope alone, and can name no folder, not even through an import", async () => {
  const { store, wiki, root, path, add } = await scratchWiki();
  await add(FERRY);
  await wiki.compile();
  const services = await openServices(loadConfig({ store: path, embedder: "none" }));
  onTestFinished(() => services.close());
  const call = callAs(
    { access: "write", scopes: ["users/ana", "users/ben"], prefixes: [], local: false },
    services,
  );
  expect(await call(wikiStatus, { scope: "users/ana" })).toMatchObject({ pages: 1, vault: null });
  await expect(call(wikiStatus, { scope: "users/ben", vault: root })).rejects.toMatchObject({
    code: "forbidden",
  });
  await expect(call(addToWiki, { scope: "users/ana", places: [path] })).rejects.toMatchObject({
    code: "forbidden",
  });
  const forged = {
    type: "record",
    scope: "users/ben",
    collection: "wiki-vaults",
    key: "users/ben",
    value: [root],
    restsOn: [],
  };
  await store.import([
    { type: "bethink-export", version: 1, scope: "users/ben" },
    forged,
    { type: "end", records: 1 },
  ]);
  await expect(call(wikiStatus, { scope: "users/ben" })).rejects.toMatchObject({ code: "not_found" });
});

test("undo takes back the latest batch alone, and its source is pending again", async () => {
  const { wiki, add, everything, read } = await scratchWiki();
  await add(BRIDGE);
  await wiki.compile();
  const [before, index] = [await everything(), read("index.md")];
  await add(FERRY);
  await wiki.compile();
  await wiki.undo();
  expect([await everything(), read("index.md")]).toEqual([before, index]);
  expect((await wiki.status()).pending).toBe(1);
  await wiki.undo();
  await expect(wiki.undo()).rejects.toMatchObject({ code: "not_found" });
  expect(await wiki.lint()).toMatchObject({ pages: 0, findings: [] });
});

test("feedback is a source that is quoted on the page it corrects", async () => {
  const { wiki, add, read } = await scratchWiki();
  await add(BRIDGE);
  await wiki.compile();
  await wiki.feedback("The bridge was widened in 1958.", { page: "Harbour Bridge" });
  expect(read(PAGE)).toContain("## Corrections\n\nThe bridge was widened in 1958.[^");
});

test("no path leads out of the vault, by dots or by links", async () => {
  const { wiki, root, add } = await scratchWiki();
  const outside = scratchFolder();
  writeFileSync(join(outside, "secret.md"), "The combination is 4711.");
  symlinkSync(join(outside, "secret.md"), join(root, "wiki/topics/secret.md"));
  symlinkSync(join(outside, "secret.md"), join(root, "raw/secret.md"));
  rmSync(join(root, "wiki/sources"), { recursive: true });
  symlinkSync(outside, join(root, "wiki/sources"));
  for (const page of [
    "secret",
    "wiki/sources/secret.md",
    join(outside, "secret.md"),
    "../secret.md",
    ".git/config",
  ])
    await expect(wiki.get(page)).rejects.toMatchObject({ code: "not_found" });

  await expect(add(FERRY)).rejects.toThrow("symbolic link");
  rmSync(join(root, "wiki/sources"));
  await add(FERRY);
  await wiki.compile();
  expect((await wiki.search("combination")).items).toEqual([]);
  expect(await wiki.sources()).toHaveLength(1);
});

test("git's hooks do not run, and a vault of a later format is refused", async () => {
  const { wiki, root, add, write } = await scratchWiki();
  mkdirSync(join(root, ".git/hooks"), { recursive: true });
  for (const hook of ["pre-commit", "post-merge", "reference-transaction"])
    writeFileSync(join(root, ".git/hooks", hook), "#!/bin/sh\ntouch hooked\n", { mode: 0o755 });
  write("raw/ferry.md", FERRY);
  await wiki.compile();
  expect(existsSync(join(root, "hooked"))).toBe(false);
  write(".bethink/vault.json", '{"format":2}');
  await expect(add(TUNNEL)).rejects.toThrow("format 2");
});

test("lint finds what hand edits broke", async () => {
  const { wiki, add, read, write } = await scratchWiki();
  await add(BRIDGE);
  await wiki.compile();
  write(
    PAGE,
    read(PAGE)
      .replace("steel is patient", "iron is patient")
      .replace("1932.", "1932, see [[Nowhere]].[^aaaaaa-aaaaa]"),
  );
  write("wiki/concepts/mara-quill.md", "A second page.\n");
  const { ok, findings } = await wiki.lint();
  expect(ok).toBe(false);
  expect(new Set(findings.filter(({ severity }) => severity === "error").map(({ rule }) => rule))).toEqual(
    new Set(["quotation", "citation", "link", "duplicate"]),
  );
});

test("every part of a long source is quoted from, and writers at once lose nothing", async () => {
  const { wiki, add, said } = await scratchWiki();
  const chapter = (number) =>
    `## Chapter ${number}\n\n${times(60, (line) => `The survey of plot ${number}-${line} found clay and flint under the grass.`).join(" ")}`;
  await Promise.all([add(`# Survey\n\n${times(30, chapter).join("\n\n")}`), add(FERRY), add(TUNNEL)]);
  await Promise.all([wiki.compile(), wiki.compile()]);
  expect((await said("Survey")).join(" ")).toContain("plot 29-0 ");
  expect(await wiki.status()).toMatchObject({ sources: 3, pending: 0, held: 0 });
  expect(await said("Tunnel")).toHaveLength(2);
});
