import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import JSZip from "jszip";
import { expect } from "vitest";
import { scratchFolder, scratchStore } from "./store.ts";

const bytesOf = (content) =>
  typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content);

export const lines = (...rows) => rows.map((row) => JSON.stringify(row)).join("\n");

export function fileOf(name, content, folder = scratchFolder()) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), bytesOf(content));
  return join(folder, name);
}

export function zipOf(files, compression = "DEFLATE") {
  const zip = new JSZip();
  for (const [name, content] of Object.entries(files)) zip.file(name, bytesOf(content));
  return zip.generateAsync({ type: "nodebuffer", compression });
}

/** Imports twice, and gives the first receipt with what each scope then holds, oldest first. */
export async function imported(path, options = {}) {
  const { store } = await scratchStore();
  const receipt = await store.importFile(path, options);
  expect(await store.importFile(path, options)).toMatchObject({ stored: 0, duplicates: receipt.stored });
  const held = {};
  for (const { name } of await store.scopes()) held[name] = (await store.scope(name).list()).reverse();
  return {
    store,
    receipt,
    held,
    said: Object.values(held)
      .flat()
      .map(({ speaker, text }) => `${speaker}: ${text}`),
  };
}
