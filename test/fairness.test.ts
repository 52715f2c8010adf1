import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { recalled, scratchStore, times } from "./support/store.ts";

test("another scope is read all through a long remember, which appears whole or not at all", async () => {
  const { store, scope } = await scratchStore();
  await scope.remember("I drink green tea");
  const other = store.scope("users/bob");
  const text = `${times(20_000, (n) => `Parcel ${n} went to depot ${n % 97}.`).join(" ")} The last was a zither.`;
  let isStored = false;
  const storing = other.remember(text).finally(() => {
    isStored = true;
  });
  let readsBefore = 0;
  for (; !isStored; await setImmediate()) {
    expect(await recalled(scope, "tea")).toEqual(["I drink green tea"]);
    if ((await other.count()) === 0) readsBefore++;
    else expect((await recalled(other, "zither")).join()).toContain("zither");
  }
  await storing;
  expect(readsBefore).toBeGreaterThan(20);
}, 60_000);
