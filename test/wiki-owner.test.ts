/** A vault is often a folder and a repository that its owner had before. */
import { expect, test } from "vitest";
import { BRIDGE, FERRY, scratchWiki } from "./support/wiki.ts";

test("a file that git ignores is never overwritten", async () => {
  const { add, read, write } = await scratchWiki();
  write(".gitignore", "raw/Ferry.md\n");
  write("raw/Ferry.md", "My only copy.");
  await expect(add(FERRY)).rejects.toThrow("raw/Ferry.md");
  expect(read("raw/Ferry.md")).toBe("My only copy.");
});

test("adding the vault's own folder takes the owner's notes, and nothing that the wiki wrote", async () => {
  const { wiki, root, add, write } = await scratchWiki();
  await add(BRIDGE);
  await wiki.compile();
  write("notes/Ferry.md", FERRY);
  expect(await wiki.add({ places: [root] })).toMatchObject({ sources: [{ name: "Ferry" }], refused: [] });
});

test("a purge leaves the commits from before the source as they are", async () => {
  const { wiki, add, git } = await scratchWiki();
  git("switch", "--quiet", "-c", "side");
  git("commit", "--allow-empty", "-m", "Think");
  git("switch", "--quiet", "main");
  git("merge", "--no-ff", "-m", "Merge my thoughts", "side");
  const before = git("rev-parse", "HEAD");
  await add(BRIDGE);
  await wiki.remove("Harbour Bridge");
  await wiki.purge("Harbour Bridge");
  expect(git("rev-list", "HEAD")).toContain(before);
  expect(git("cat-file", "--batch-all-objects", "--batch")).not.toContain("Harbour");
});

test("nothing is committed in the clear where the owner has set a filter", async () => {
  const { wiki, add, git, write } = await scratchWiki();
  write(".gitattributes", "raw/*.md filter=git-crypt\n");
  await expect(add(FERRY)).rejects.toThrow(/raw\/Ferry.md has the git filter "git-crypt"/);
  write("raw/Bridge.md", BRIDGE);
  await expect(wiki.compile()).rejects.toThrow(/git filter/);
  expect(git("cat-file", "--batch-all-objects", "--batch")).not.toMatch(/Harbour|Ferry/);
});

test("a vault in a SHA-256 repository compiles, stays compiled, and can be purged", async () => {
  const { wiki, add, git, write } = await scratchWiki({ objectFormat: "sha256" });
  await add(BRIDGE);
  write("raw/Ferry.md", FERRY);
  await wiki.compile();
  expect(git("rev-parse", "HEAD")).toHaveLength(64);
  expect(await wiki.status()).toMatchObject({ sources: 2, pending: 0 });
  expect((await add(BRIDGE)).sources).toMatchObject([{ status: "duplicate" }]);
  await wiki.remove("Harbour Bridge");
  await wiki.purge("Harbour Bridge");
  expect(git("cat-file", "--batch-all-objects", "--batch")).not.toContain("Harbour");
});
