import { expect, test } from "vitest";
import { judgeCommand, openFailures } from "./fixes.ts";

const ASSERTION = "AssertionError [ERR_ASSERTION]: 6 !== 5\n    at main (/app/test.js:1:51)";
const TYPE_ERROR = "src/a.ts(1,7): error TS2322: Type 'string' is not assignable to type 'number'.";

const fails = (command, output = "It broke") => ({ command, output, exitedZero: false });
const exitsZero = (command, output = "") => ({ command, output, exitedZero: true });
const noStatus = (command, output) => ({ command, output });

/** The attempts that are found when a file is edited after the first command. */
async function attemptsIn(runs, { edits = true } = {}) {
  const [notes, found] = [[], []];
  for (const run of runs) {
    const { uses, attempts } = await judgeCommand(run, "/app", openFailures(notes), async (text) => text);
    notes.push(...uses, ...(edits && run === runs[0] ? [{ change: "Edited a.ts" }] : []));
    found.push(...attempts);
  }
  return found;
}

test.each([
  [fails("npm test"), exitsZero("npm test 2>&1 | tail -30", ASSERTION)],
  [fails("npm test"), exitsZero("npm test 2>&1 | tail -3", "  operator: 'strictEqual'\n}")],
  [fails("npm test"), exitsZero("npm test 2>&1 | tail", "Tests  1 failed | 9 passed (10)")],
  [fails("npm test"), exitsZero("npm test | grep passed", "9 passed")],
  [fails("npm test"), exitsZero("npm test | grep FAIL | head")],
  [fails("go test ./..."), exitsZero("go test ./... | head -1", "ok  \texample/a\t0.1s")],
  [fails("npm test"), exitsZero("npm test || true")],
  [fails("npm test"), exitsZero("true || npm test")],
  [fails("npm test"), exitsZero("npm test; echo done", "done")],
  [fails("npm test"), exitsZero("npm test\nrm -f out.log")],
  [fails("npm test"), exitsZero("npm test > out.log 2>&1 &")],
  [fails("npm test"), exitsZero("npm test 2>/dev/null | tail")],
  [fails("npm test"), exitsZero("timeout 5 npm test | tail")],
  [fails("npm test"), exitsZero('echo "npm test"')],
  [fails("npm test"), exitsZero("npm test -- cart.test.js")],
  [fails("npm test"), exitsZero("npm test -- --passWithNoTests")],
  [fails("npm test"), exitsZero("cd web && npm test")],
  [fails("npm test"), exitsZero("if npm test; then echo ok; fi")],
  [fails("npm test"), noStatus("npm test", "")],
  [fails("pytest --cov"), noStatus("pytest --cov", "ERROR: Coverage failure: 71 < 80\n9 passed")],
  [fails("pytest"), noStatus("pytest", "!!! KeyboardInterrupt !!!\n3 passed")],
  [fails("go test ./..."), exitsZero("go test ./...", "ok  \ta\t0.1s [no tests to run]")],
  [fails("cargo build"), exitsZero("cargo build --package=core")],
  [fails("npm run e2e"), exitsZero("SKIP_E2E=1 npm run e2e")],
  [fails("npm test"), exitsZero("git stash"), exitsZero("npm test")],
  [fails("npm test"), exitsZero("git stash && npm test && git stash pop")],
  [fails("npm test"), exitsZero("git checkout main"), exitsZero("npm test")],
  [fails("make"), exitsZero("make clean")],
  [fails("make"), exitsZero("make -n")],
  [fails("pytest x.py"), exitsZero("rm x.py")],
  [fails("pytest x.py"), exitsZero("pytest x.py --collect-only")],
  [fails("pytest x.py"), exitsZero("pytest x.py -k cart")],
  [fails("mvn package"), exitsZero("mvn package -DskipTests")],
  [fails("tsc --strict"), exitsZero("tsc")],
  [fails("cp a b"), exitsZero("cp b a")],
  [fails("npm run build && npm test"), exitsZero("npm run build")],
  [fails("npm run build"), exitsZero("npm test | tail; npm run build | tail", "3 passed")],
  [exitsZero("docker logs api | tail", "Error: refused"), exitsZero("docker logs api")],
  [fails("npm test | grep FAIL", ""), exitsZero("npm test")],
])("no fix is claimed for %j and then %j", async (...runs) => {
  expect(await attemptsIn(runs)).toEqual([]);
});

test.each([
  ["npm test", fails("npm test"), exitsZero("npm test")],
  [
    "npm test",
    exitsZero("npm test 2>&1 | tail -20", ASSERTION),
    exitsZero("npm test 2>&1 | tail -5", "1 passed"),
  ],
  [
    "npm test",
    exitsZero("npm test 2>&1 | tail -20", ASSERTION),
    exitsZero("npm test", "Error: logged\n2 passed"),
  ],
  [
    "npm test",
    noStatus("npm test", ASSERTION),
    noStatus("npm test", "> test\n\n\u001b[32m1 passed\u001b[0m"),
  ],
  ["npm test", fails("npm test"), exitsZero("set -o pipefail; npm test | tee out.log", "done")],
  ["npm test", fails("cd web && npm test"), exitsZero("cd /app/web && npm ci && npm test")],
  ["npm test", fails("npm test"), exitsZero("NODE_ENV=test pnpm run test -- --maxWorkers 2")],
  ["npx tsc", exitsZero("npx tsc 2>&1 | head -20", TYPE_ERROR), exitsZero("npx tsc 2>&1 | head -20")],
  ["pytest -x a.py", fails("pytest -x a.py"), exitsZero("uv run python3 -m pytest a.py")],
  ["go test", fails("go test"), exitsZero("go test", "?  a [no test files]\nok  \tb\t0.1s")],
  ["make", fails("make"), exitsZero("git stash"), exitsZero("git stash pop"), exitsZero("make")],
  ["make", fails("make"), exitsZero("git checkout Makefile.in"), exitsZero("make")],
  ["npm install", fails("npm install"), exitsZero("npm install --legacy-peer-deps")],
  ["tool --fast", fails("tool --fast", "unknown option --fast"), exitsZero("tool")],
  [
    "cargo test",
    exitsZero("cargo test |& tail", "error[E0308]: mismatched types"),
    exitsZero("cargo test |& tail", "test result: ok. 4 passed; 0 failed"),
  ],
])("%s is fixed by %j and then %j", async (command, ...runs) => {
  expect(await attemptsIn(runs)).toMatchObject([{ task: `Make \`${command}\` pass` }]);
});

test("a pass with nothing changed teaches nothing, and closes the failure", async () => {
  const runs = [
    fails("npm test"),
    exitsZero("npm test | tail", "1 passed"),
    exitsZero("npm i"),
    exitsZero("npm test"),
  ];
  expect(await attemptsIn(runs, { edits: false })).toEqual([]);
});

test("a failure stays open through a masked one, and its attempt has the error without its stack", async () => {
  const runs = [
    fails("npm test", ASSERTION),
    exitsZero("npm test | tail -1", "}"),
    exitsZero("npm i pg"),
    exitsZero("npm test"),
  ];
  const [{ trajectory }] = await attemptsIn(runs);
  expect(trajectory).toBe(
    "`npm test` failed: AssertionError [ERR_ASSERTION]: 6 !== 5\nEdited a.ts\nRan `npm i pg`\n`npm test` passed.",
  );
});
