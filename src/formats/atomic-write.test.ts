import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { writeAtomically, writeAtomicallySync } from "./atomic-write.ts";

test("a failed write leaves the old file, with its mode, and nothing else", async () => {
  const folder = mkdtempSync(join(tmpdir(), "atomic-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, "file");
  writeAtomicallySync(path, "old", 0o600);
  const failing = writeAtomically(path, async (draft) => {
    await writeFile(draft, "half");
    throw new Error("The disk is full.");
  });
  await expect(failing).rejects.toThrow("The disk is full.");
  expect(readdirSync(folder)).toEqual(["file"]);
  expect(readFileSync(path, "utf8")).toBe("old");
  expect(statSync(path).mode & 0o777).toBe(0o600);
});
