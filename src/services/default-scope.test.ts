import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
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
const scopeIn = (folder) => scopesFor(undefined, join(root, folder)).scope;

function repository(folder) {
  git("init", folder);
  git("-C", folder, "commit", "--allow-empty", "-m", "start");
}

test("outside a repository it is personal, and a chosen scope stands alone", () => {
  repository("app");
  expect(scopesFor(undefined, root)).toEqual({ scope: "personal", also: [] });
  expect(scopesFor("team", join(root, "app"))).toEqual({ scope: "team", also: [] });
  expect(scopesFor(undefined, join(root, "app")).also).toEqual(["personal"]);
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
