import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { scopesFor } from "./default-scope.ts";

let root = "";

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), "bethink-scope-"));
  return () => rmSync(root, { recursive: true, force: true });
});

const git = (...words) =>
  execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...words], {
    cwd: root,
    stdio: "pipe",
  });
const scopesIn = (folder, scope = undefined) => scopesFor({ store: "memory.db", scope }, join(root, folder));
const scopeIn = (folder) => scopesIn(folder).scope;

function repository(folder) {
  git("init", folder);
  git("-C", folder, "commit", "--allow-empty", "-m", "start");
}

test("outside a repository it is personal, and a chosen scope stands alone", () => {
  repository("app");
  expect(scopesIn(".")).toEqual({ scope: "personal", also: [] });
  expect(scopesIn("app", "team")).toEqual({ scope: "team", also: [] });
  expect(scopesIn("app").also).toEqual(["personal"]);
});

test("repositories of one name are kept apart", () => {
  repository("a/app");
  repository("b/app");
  expect(scopeIn("a/app")).not.toBe(scopeIn("b/app"));
});

test("subfolders and worktrees share the scope, which follows a move", () => {
  repository("app");
  mkdirSync(join(root, "app/src"));
  git("-C", "app", "worktree", "add", "../branch");
  const scope = scopeIn("branch");
  expect(scopeIn("app/src")).toBe(scope);
  renameSync(join(root, "app"), join(root, "moved"));
  expect(scopeIn("moved")).toBe(scope);
  expect(() => scopeIn("branch")).toThrow("git worktree repair");
});

test.each([
  [
    "github.com/acme/app",
    [
      "git@github.com:Acme/App.git",
      "https://ana:s3cret@github.com/acme/app/",
      "ssh://git@ssh.github.com:443/acme/app.git",
      "https://www.github.com/acme/app.git?token=s3cret",
      "github.com:/acme/app",
    ],
  ],
  [
    "dev.azure.com/acme/shop/app",
    [
      "git@ssh.dev.azure.com:v3/acme/shop/app",
      "https://acme@dev.azure.com/acme/shop/_git/app",
      "https://acme.visualstudio.com/DefaultCollection/shop/_git/app",
    ],
  ],
  [
    "git.acme.test/shop/app",
    ["ssh://git@git.acme.test:7999/shop/app.git", "https://git.acme.test/scm/shop/app.git"],
  ],
])("every spelling of the remote %s gives one scope", (name, urls) => {
  for (const [place, url] of urls.entries()) {
    git("init", `${place}`);
    git("-C", `${place}`, "remote", "add", place === 1 ? "upstream" : "origin", url);
    expect(scopesIn(`${place}`)).toEqual({ scope: `repos/${name}`, also: ["personal"] });
  }
});

test("a clone of a repository on this machine shares its scope", () => {
  repository("app");
  git("clone", "app", "second");
  git("clone", "--bare", "app", "hub.git");
  git("clone", "hub.git", "third");
  expect([scopeIn("second"), scopeIn("third")]).toEqual([scopeIn("app"), scopeIn("app")]);
});

test("a clone keeps its scope when it gains a remote, and still reads the old one when the remote is renamed", () => {
  repository("app");
  const own = scopeIn("app");
  git("-C", "app", "remote", "add", "origin", "git@acme.test:shop/app");
  expect(scopesIn("app")).toEqual({ scope: own, also: ["repos/acme.test/shop/app", "personal"] });

  git("init", "other");
  git("-C", "other", "remote", "add", "origin", "git@acme.test:shop/app");
  scopeIn("other");
  git("-C", "other", "remote", "set-url", "origin", "git@acme.test:shop/store");
  expect(scopesIn("other")).toEqual({
    scope: "repos/acme.test/shop/store",
    also: ["repos/acme.test/shop/app", "personal"],
  });
});

test("a git folder cannot name a scope of another kind", () => {
  repository("app");
  writeFileSync(join(root, "app/.git/bethink-scope"), "personal\nusers/ana\n");
  expect(scopesIn("app")).toEqual({ scope: expect.stringMatching(/^repos\/app-/), also: ["personal"] });
});
