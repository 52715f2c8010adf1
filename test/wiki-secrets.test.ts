import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import JSZip from "jszip";
import { expect, onTestFinished, test } from "vitest";
import { scriptedModel } from "../src/surfaces/testing/index.ts";
import { newUser } from "./support/cli.ts";
import { newServer } from "./support/server.ts";
import { bytesOf, recalled, scratchFolder, scratchStore } from "./support/store.ts";
import { crewOf, FERRY, scratchWiki, staffedWiki } from "./support/wiki.ts";

const SECRET = "Xk9_zq7Hunter42";
const TOKEN = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
const LEAK = /zq7hunter|a1b2c3d4e5f6/i;
const RUNBOOK = `# Runbook\n\nThe server is in Oslo.\n\nStart it with DB_PASSWORD=${SECRET} in the shell.\n`;

const objectsOf = (git) => git("cat-file", "--batch-all-objects", "--batch");

/** The names and contents of a vault's files, but for git's objects and the owner's own files. */
function filesOf(root, own = []) {
  return readdirSync(root, { recursive: true, withFileTypes: true })
    .map((entry) => ({ entry, path: join(entry.parentPath, entry.name) }))
    .filter(({ entry, path }) => entry.isFile() && !own.some((each) => path === join(root, each)))
    .map(({ path }) => path + readFileSync(path, "latin1"))
    .join("\n");
}

function docx(body, parts = {}) {
  const zip = new JSZip();
  const xmlns = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"';
  const paragraph = (text) => `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`;
  zip.file(
    "word/document.xml",
    `<w:document ${xmlns}><w:body>${body.map(paragraph).join("")}</w:body></w:document>`,
  );
  for (const [name, text] of Object.entries(parts))
    zip.file(name, `<w:hdr ${xmlns}>${paragraph(text)}</w:hdr>`);
  return zip.generateAsync({ type: "nodebuffer", compression: "DEFLATE" });
}

function pdf(...pages) {
  const objects = pages.map((text, place) => {
    const stream = `BT /F1 12 Tf 72 400 Td (${text}) Tj ET`;
    const [page, content] = [10 + 2 * place, 11 + 2 * place];
    return `${page} 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents ${content} 0 R/Resources<</Font<</F1 3 0 R>>>>>>endobj
${content} 0 obj<</Length ${stream.length}>>stream\n${stream}\nendstream endobj`;
  });
  const kids = pages.map((_, place) => `${10 + 2 * place} 0 R`).join(" ");
  return `%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[${kids}]/Count ${pages.length}>>endobj
3 0 obj<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>endobj\n${objects.join("\n")}\ntrailer<</Root 1 0 R>>\n%%EOF`;
}

async function leakyFiles() {
  const line = `Start it with DB_PASSWORD=${SECRET} in the shell.`;
  return {
    "plain.md": RUNBOOK,
    "front.md": `---\ntitle: Front\npassword: ${SECRET}\n---\n\nThe front door is blue.\n`,
    "wide.txt": Buffer.from(`\ufeffThe wide file is long.\n\n${line}\n`, "utf16le"),
    "page.html": `<html><head><title>Page</title></head><body><article><p>The page is short.</p><p>${line}</p></article></body></html>`,
    "script.html": `<html><head><title>Script</title><script>t="${TOKEN}"</script></head><body><article><p>${"The script runs at night, and cleans the old rows out of the table. ".repeat(8)}</p></article></body></html>`,
    "talk.vtt": `WEBVTT\n\n00:00:01.000 --> 00:00:04.000\n${line}\n`,
    "word.docx": await docx(["The word file is new.", line]),
    "header.docx": await docx(["The header file is old."], { "word/header1.xml": line }),
    "report.pdf": pdf(line, "The second page is calm."),
    [`${TOKEN}.md`]: "The named file is tidy.\n",
  };
}

test.each(["added", "dropped in raw/"])("no credential of a file that is %s is kept or sent", async (way) => {
  const { wiki, root, path, git, crew, everything } = await staffedWiki();
  const files = await leakyFiles();
  const folder = way === "added" ? scratchFolder() : join(root, "raw");
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  if (way === "added") {
    const { sources, refused, redacted } = await wiki.add({ places: [folder] });
    expect([refused, redacted.length > 0]).toEqual([[], true]);
    for (const source of sources) expect(source.redacted, source.name).not.toEqual([]);
    expect(new Set((await wiki.add({ places: [folder] })).sources.map(({ status }) => status))).toEqual(
      new Set(["duplicate"]),
    );
  }
  const compiled = await wiki.compile();
  expect(compiled.refused).toEqual([]);
  if (way !== "added") expect(compiled.notices.join()).toContain("raw/redacted/plain.md is a redacted copy");

  expect(await wiki.status()).toMatchObject({ sources: Object.keys(files).length, pending: 0, held: 0 });
  expect(await everything()).toMatch(/The server is in Oslo[\s\S]*DB_PASSWORD=\[REDACTED/);
  const own = Object.keys(files).map((name) => `raw/${name}`);
  const places = [
    filesOf(root, way === "added" ? [] : own),
    objectsOf(git),
    bytesOf(path),
    JSON.stringify([crew.asked, compiled]),
  ];
  for (const place of places) expect(LEAK.exec(place)).toBeNull();
  expect(git("ls-files", "*.docx", "*.pdf", "*.html")).toBe("");
  for (const [name, content] of Object.entries(files))
    expect(readFileSync(join(folder, name))).toEqual(Buffer.from(content));
  expect((await wiki.compile()).batches).toEqual([]);
});

test("nothing that is kept depends on the password, and a redacted PDF keeps its page numbers", async () => {
  const { wiki, everything } = await scratchWiki();
  const file = join(scratchFolder(), "report.pdf");
  for (const [password, status] of [
    [SECRET, "added"],
    ["other9Pass77", "duplicate"],
  ]) {
    writeFileSync(
      file,
      pdf(`Start it with DB_PASSWORD=${password} in the shell.`, "The second page is calm."),
    );
    expect((await wiki.add({ places: [file] })).sources).toMatchObject([
      { status, raw: "raw/report.pdf.md" },
    ]);
  }
  await wiki.compile();
  expect(await everything()).toContain("report, p. 2");
  expect((await wiki.lint()).findings).toEqual([]);
});

test("a URL, a text, a title, feedback and a thread are redacted too", async () => {
  const { wiki, root, path, git, crew } = await staffedWiki();
  const server = createServer((request, reply) =>
    reply
      .writeHead(request.url.startsWith("/gone") ? 404 : 200, { "content-type": "text/markdown" })
      .end(`# About ${request.url.slice(-1)}\n\nIt is a page.`),
  ).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const lax = await scratchStore({ path, redact: false });
  const { id } = await lax.scope.remember(`Start it with DB_PASSWORD=${SECRET} today.`, { thread: "ops" });

  const added = await wiki.add({
    places: [
      `${url}/a.md?token=${TOKEN.slice(0, -1)}1`,
      `${url}/a.md?token=${TOKEN.slice(0, -1)}2`,
      `${url}/gone?token=${TOKEN}`,
    ],
    allowPrivate: true,
    texts: [{ text: `# Key ${TOKEN}\n\nIt opens the shed.` }],
    threads: ["ops"],
  });
  expect(added.sources.map(({ status }) => status)).toEqual(["added", "added", "added", "added"]);
  await wiki.compile();
  crew.write = () => ({ calls: [{ name: "finish", input: { nothingToAdd: "It is known." } }] });
  const { run, notices } = await wiki.feedback(`It is now DB_PASSWORD=${SECRET} in the shell.`);
  expect(notices[0]).toContain("Redacted");
  const journal = await lax.store.runs.show(run, { steps: true });
  expect(filesOf(root) + objectsOf(git) + JSON.stringify([added, crew.asked, journal])).not.toMatch(LEAK);
  expect((await lax.scope.history(id))[0].text).toContain(SECRET);
});

test("a dropped file's copy follows it, and a removed one stays removed", async () => {
  const { wiki, root, write, read, git, everything, add } = await scratchWiki();
  write("raw/Ferry.md", FERRY);
  await wiki.compile();
  write("raw/Ferry.md", RUNBOOK);
  git("add", "raw");
  await wiki.compile();
  expect(await wiki.sources()).toMatchObject([{ raw: "raw/redacted/Ferry.md", status: "compiled" }]);
  expect((await add(FERRY)).sources).toMatchObject([{ raw: "raw/Ferry 2.md" }]);

  write("raw/Ferry.md", RUNBOOK.replace("Oslo", "Bergen"));
  await wiki.compile();
  expect(await everything()).toContain("Bergen");
  await wiki.remove("Runbook");
  await wiki.compile();
  expect([await everything(), read("raw/Ferry.md")]).toEqual([
    expect.not.stringContaining("Bergen"),
    expect.stringContaining(SECRET),
  ]);

  write("raw/Ferry.md", RUNBOOK);
  await wiki.compile();
  rmSync(join(root, "raw/Ferry.md"));
  await wiki.compile();
  expect(await wiki.sources()).toMatchObject([{ name: "Ferry" }]);
  expect(git("log", "--all", "-p")).not.toMatch(LEAK);
});

test("a credential that is typed into the inbox, the instructions or a page stays there, and goes nowhere else", async () => {
  const { wiki, root, path, write, read, git, crew, add } = await staffedWiki();
  const own = ["inbox/todo.md", "INSTRUCTIONS.md", "wiki/topics/Mine.md", "raw/.env"];
  for (const file of own) write(file, RUNBOOK);
  await add(FERRY);
  expect((await wiki.compile()).batches).toMatchObject([{ status: "published" }]);
  expect(crew.last("write") + git("show", "HEAD:INSTRUCTIONS.md")).toContain("DB_PASSWORD=[REDACTED");
  expect(filesOf(root, own) + objectsOf(git) + bytesOf(path) + JSON.stringify(crew.asked)).not.toMatch(LEAK);
  await expect(wiki.resolve("todo")).rejects.toThrow("inbox/todo.md holds a credential");
  expect(own.map(read)).toEqual(own.map(() => RUNBOOK));
  const findings = (await wiki.lint()).findings.filter(({ rule }) => rule === "credential");
  expect(findings.map(({ page }) => page)).toEqual(["INSTRUCTIONS.md", "wiki/topics/Mine.md"]);
});

test("what was kept with redaction off reaches no model or remote reader, and lint says how to purge it", async () => {
  const { wiki, root, path, scope, write, read, git, add, everything } = await scratchWiki({ redact: false });
  await add(RUNBOOK);
  await wiki.add({ texts: [{ text: `# Key ${TOKEN}\n\nIt opens the shed.` }] });
  const dropped = RUNBOOK.replace("Runbook", "Dropped");
  write("raw/dropped.md", dropped);
  await wiki.compile();
  expect(read("raw/Runbook.md") + (await everything())).toContain(SECRET);

  const { post } = await newServer({ user: newUser({ BETHINK_STORE: path }) });
  const pages = ["text/Runbook.md", "wiki/sources/Runbook.md", "index.md", "log.md"];
  for (const [name, input] of [
    ...pages.map((page) => ["wiki-get", { page }]),
    ["wiki-sentences", { page: "Runbook" }],
    ["wiki-search", { query: "shell shed" }],
    ...["sources", "pages", "graph", "lint"].map((name) => [`wiki-${name}`, {}]),
  ]) {
    const { status, body } = await post(name, { scope: scope.name, ...input });
    expect([status, JSON.stringify(body)], name).toEqual([200, expect.not.stringMatching(LEAK)]);
  }

  const crew = crewOf();
  const strict = (await scratchStore({ path, model: scriptedModel(crew.script) })).scope;
  const purges = async () =>
    (await strict.wiki().lint()).findings.flatMap(
      ({ message }) => /wiki purge (\w+)/.exec(message)?.[1] ?? [],
    );
  const keys = await purges();
  expect(keys).toHaveLength(3);
  await strict.wiki().compile({ redo: true });
  expect(JSON.stringify([crew.asked, await recalled(strict, "shell shed")])).not.toMatch(LEAK);
  expect(await purges()).toEqual(keys);
  for (const key of keys) await strict.wiki().purge(key);
  expect(LEAK.exec(filesOf(root, ["raw/dropped.md"]) + objectsOf(git) + bytesOf(path))).toBeNull();
  expect(read("raw/dropped.md")).toBe(dropped);
  expect(await strict.wiki().lint()).toMatchObject({ pages: 3, findings: [] });
});
