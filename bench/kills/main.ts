/**
 * Kills one of eight writers of a store at a random moment, again and again, and then looks for every write that
 * was acknowledged. The writers rest while a replacement starts, so that each kill falls among eight at work.
 *
 *   npm run bench:kills -- [KILLS]
 *
 * SIGTERM ends it early, with the findings so far.
 */
import { type ChildProcess, spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { buildProduct, importProduct, STORE_FILE } from "../harness/product.ts";

const WRITERS = 8;
const SPARES = 6;
/** A kill comes after up to this many acknowledgements, and then up to this many milliseconds. */
const BURST = { writes: 20, milliseconds: 10 };
const WRITER = fileURLToPath(new URL("writer.mjs", import.meta.url));

let wanted = Number(process.argv[2] ?? 1000);
const folder = mkdtempSync(join(tmpdir(), "bethink-kills-"));
const path = join(folder, STORE_FILE);
/** What a writer last said of each text. One that was killed while forgetting may have left it or not. */
const said = new Map<string, "stored" | "forgetting" | "forgotten">();
const acknowledgements = new EventEmitter();
let [started, kills] = [0, 0];

process.once("SIGTERM", () => {
  wanted = 0;
});
buildProduct(folder);
leaveOutTokenizer();
await killWriters();
const findings = await inspect();
console.log(findings);
if (findings.lost > 0 || findings.returned > 0 || !findings.check.ok || findings.check.rebuilt) {
  console.error(`The store is kept in ${folder}`);
  process.exitCode = 1;
} else rmSync(folder, { recursive: true });

/** Loading it would take most of each writer's life, and it has no part in storing. */
function leaveOutTokenizer(): void {
  const standIn = join(folder, "dist/node_modules/gpt-tokenizer");
  writeFileSync(join(standIn, "package.json"), JSON.stringify({ exports: { "./*": "./count.mjs" } }));
  writeFileSync(join(standIn, "count.mjs"), "export const countTokens = (text) => text.length;");
}

async function killWriters(): Promise<void> {
  const writers = await Promise.all(Array.from({ length: WRITERS }, startWriter));
  const spares = Array.from({ length: SPARES }, startWriter);
  while (kills < wanted) {
    for (const { stdin } of writers) stdin?.write("go\n");
    for (let left = randomInt(BURST.writes); left >= 0; left--) await once(acknowledgements, "write");
    await sleep(randomInt(BURST.milliseconds));
    const killed = kill(writers.splice(randomInt(WRITERS), 1)[0]);
    for (const { stdin } of writers) stdin?.write("hold\n");
    await killed;
    spares.push(startWriter());
    writers.push(await (spares.shift() as Promise<ChildProcess>));
    if (++kills % 50 === 0) console.error(`${kills} kills, ${said.size} writes`);
  }
  await Promise.all([...writers, ...(await Promise.all(spares))].map(kill));
}

async function startWriter(): Promise<ChildProcess> {
  const library = pathToFileURL(join(folder, "dist/index.mjs")).href;
  const writer = spawn(process.execPath, [WRITER, library, path, String(started++)], {
    stdio: ["pipe", "pipe", "inherit"],
  }).on("exit", (code) => {
    if (code !== null) throw new Error(`A writer failed by itself. The store is kept in ${folder}`);
  });
  const lines = createInterface(writer.stdout).on("line", (line) => {
    const { state, texts } = JSON.parse(line);
    for (const text of texts) said.set(text, state);
    acknowledgements.emit("write");
  });
  await once(lines, "line");
  return writer;
}

function kill(writer: ChildProcess): Promise<unknown> {
  writer.kill("SIGKILL");
  return once(writer, "close");
}

async function inspect() {
  const store = await (await importProduct(folder)).open({ path, embedder: "none" });
  const kept = new Set<string>();
  for await (const record of store.export()) if (record.type === "memory") kept.add(record.text);
  const check = await store.check();
  await store.close();
  const those = (state: string): string[] => [...said.keys()].filter((text) => said.get(text) === state);
  return {
    kills,
    stored: those("stored").length,
    lost: those("stored").filter((text) => !kept.has(text)).length,
    forgotten: those("forgotten").length,
    returned: those("forgotten").filter((text) => kept.has(text)).length,
    killedWhileForgetting: those("forgetting").length,
    committedButUnacknowledged: [...kept].filter((text) => !said.has(text)).length,
    check,
  };
}
