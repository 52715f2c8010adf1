/** `npm run bench:forget`: the bytes that forgetting three words writes to a large store. It needs Linux. */
import { createHash } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { open } from "../../src/index.ts";

const STORE_BYTES = 100e6;
const VOCABULARY = 50_000;
const WORDS_PER_MEMORY = 60;
const MEMORIES_PER_IMPORT = 1_000;
const TRIALS = 5;

/** Repeatable words, whose frequencies fall off as those of a language do. */
function makeText(seed: number): string {
  const bytes = createHash("shake256", { outputLength: 4 * WORDS_PER_MEMORY })
    .update(String(seed))
    .digest();
  const rank = (word: number): number => Math.floor(VOCABULARY ** (bytes.readUInt32LE(4 * word) / 2 ** 32));
  return Array.from({ length: WORDS_PER_MEMORY }, (_, word) => `w${rank(word)}`).join(" ");
}

/** All that this process has passed to write calls, so a page counts once in the log and once in the file. */
function countBytesWritten(): number {
  return Number(/wchar: (\d+)/.exec(readFileSync("/proc/self/io", "utf8"))?.[1]);
}

const folder = mkdtempSync(join(tmpdir(), "bethink-bench-"));
const path = join(folder, "memory.db");
const openStore = () => open({ path, embedder: "none", reranker: "none", entailer: "none" });
const isInFiles = (text: string): boolean =>
  readdirSync(folder).some((name) => readFileSync(join(folder, name)).includes(text));

try {
  const store = await openStore();
  const scope = store.scope("bench");
  const targets: { id: string; marker: string }[] = [];
  let memories = 0;
  while (statSync(path).size < STORE_BYTES) {
    await scope.import(Array.from({ length: MEMORIES_PER_IMPORT }, () => ({ text: makeText(memories++) })));
    if (statSync(path).size < ((targets.length + 0.5) / TRIALS) * STORE_BYTES) continue;
    // The two commonest words have the longest lists in the keyword index.
    const marker = `zqmarker${targets.length}`;
    targets.push({ id: (await scope.remember(`w1 w2 ${marker}`)).id, marker });
  }
  await store.close();
  console.log(`The store has ${memories} memories in ${statSync(path).size} bytes.`);

  for (const { id, marker } of targets) {
    const [wasInFiles, before] = [isInFiles(marker), countBytesWritten()];
    const again = await openStore();
    const { status } = await again.scope("bench").forget({ id });
    await again.close();
    const written = countBytesWritten() - before;
    const isGone = wasInFiles && !isInFiles(marker);
    console.log({ status, written, isGone });
    if (!isGone || written >= statSync(path).size / 20) process.exitCode = 1;
  }
} finally {
  rmSync(folder, { recursive: true });
}
