/** What lint says of how the pages fit together. */
import { expect, test } from "vitest";
import { scratchWiki } from "./support/wiki.ts";

async function vaultOf(pages, options) {
  const { wiki, write } = await scratchWiki(options);
  for (const [path, [body, more = ""]] of Object.entries(pages)) {
    const type = { entities: "entity", topics: "topic", sources: "source" }[path.split("/")[0]];
    write(`wiki/${path}.md`, `---\ntitle: ${path.split("/")[1]}\ntype: ${type}\n${more}---\n\n${body}\n`);
  }
  return async (rule, asked) =>
    (await wiki.lint(asked)).findings
      .filter((finding) => finding.rule === rule)
      .map(({ page, message }) => `${page}: ${message}`);
}

test("a page that no other links to is an orphan, unless it is a source's", async () => {
  const found = await vaultOf({
    "sources/Log": ["We sailed on [[Tern]]."],
    "entities/Tern": ["It is a boat."],
    "topics/Tides": ["See [[Tides]] and [[Tern]]."],
  });
  expect(await found("orphan")).toEqual([expect.stringMatching(/^wiki\/topics\/Tides/)]);
});

test("pages with one subject are found by an alias, a plural, or a part of a name with the same evidence", async () => {
  const found = await vaultOf({
    "entities/Zstandard": ["It is fast.", "aliases: [zstd]\n"],
    "sources/zstd": ["It is new."],
    "topics/Checksum": ["It guards a file."],
    "topics/Checksums": ["They guard files."],
    "entities/Ingrid": ["She wrote it.[^aaaaaa-bbbbb]"],
    "entities/Ingrid Moberg": ["She is its author.[^aaaaaa-bbbbb]"],
    "entities/Tern Labs": ["It sells boats."],
    "entities/Tern Labs Inc": ["It is a firm."],
    "entities/M. Quill": ["She designs."],
    "entities/Mara Quill": ["She builds."],
    "entities/Harbour": ["It is deep.[^aaaaaa-ccccc]"],
    "entities/Harbour Bridge": ["It is wide.[^aaaaaa-ddddd]"],
  });
  const pairs = (await found("same-subject")).map((line) => line.match(/(?<=\/)[\w .]+(?=\.md)/g).sort());
  expect(pairs.sort()).toEqual([
    ["Checksum", "Checksums"],
    ["Ingrid", "Ingrid Moberg"],
    ["M. Quill", "Mara Quill"],
    ["Tern Labs", "Tern Labs Inc"],
    ["Zstandard", "zstd"],
  ]);
});

test("a name with no link is reported once for a page, and only as it is spelled", async () => {
  const found = await vaultOf({
    "entities/Go": ["It is a language.", "aliases: [Golang]\n"],
    "entities/Go Cloud": ["It is a service."],
    "topics/Error handling": ["Errors go up. See [[Go Cloud]]."],
    "sources/Talk": ["Golang makes error handling plain. Golang is liked."],
  });
  expect(await found("missing-link")).toEqual([
    expect.stringMatching(/Talk.*entities\/Go\b/),
    expect.stringMatching(/Talk.*topics\/Error handling/),
  ]);
});

test("contradictions between pages are found on request, by their words or by the verifier", async () => {
  const entail = async (a, b) => ({
    entails: 0,
    contradicts: /Deflate/.test(a) !== /Deflate/.test(b) ? 1 : 0,
  });
  const found = await vaultOf(
    {
      "entities/squash": ["squash keeps 3 backups.\n\nsquash packs its blocks with Deflate."],
      "topics/Packing": [
        "squash keeps 5 backups.\n\nsquash packs its blocks with Brotli. Other tools keep 9 backups.",
      ],
    },
    { entailer: { id: "scripted", entail } },
  );
  expect(await found("contradiction")).toEqual([]);
  expect((await found("contradiction", { contradictions: true })).sort()).toEqual([
    expect.stringMatching(/squash.md: .*Packing.*5 backups/),
    expect.stringMatching(/squash.md: .*Packing.*Brotli/),
  ]);
});
