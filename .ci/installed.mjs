/** Runs in a project that has installed bethink. It uses the library, the command and both model runtimes. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { open } from "bethink";

// The question shares no word with its answer, which is neither the first memory nor the last.
const QUESTION = "Which pet do we own?";
const ANSWER = "My beagle is called Toast";

const store = await open({ path: "memory.db" });
const scope = store.scope("ana");
await scope.import(
  ["The build fails on a cold cache", ANSWER, "Rent goes up in March"].map((text) => ({ text })),
);
assert.deepEqual((await scope.recall(QUESTION, { effort: "fast" })).items, []);
assert.equal((await scope.recall(QUESTION)).items[0].text, ANSWER);
await store.close();

function bethink(words, variables) {
  const flags = ["--store", "memory.db", "--scope", "ana", "--json"];
  const env = { ...process.env, ...variables };
  return JSON.parse(execFileSync("node_modules/.bin/bethink", [...flags, ...words], { env }));
}

for (const runtime of ["native", "wasm"]) {
  assert.equal(bethink(["recall", QUESTION], { BETHINK_RUNTIME: runtime }).items[0].text, ANSWER);
}
assert.deepEqual(
  bethink(["doctor"]).findings.filter(({ detail }) => detail.includes("did not load")),
  [],
);
console.log(`Recalled by meaning on Node ${process.version}`);
