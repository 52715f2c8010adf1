import fc from "fast-check";
import { expect, test } from "vitest";
import { scratchStore, wordEmbedder } from "./support/store.ts";

const day = (number) => new Date(Date.UTC(2090, 0, number)).toISOString();
const days = fc.integer({ min: 1, max: 6 }).map(day);
const FILTERS = [
  {},
  { speaker: "Ana" },
  { since: day(4) },
  { asOf: day(3) },
  { metadata: { size: { gte: 2 } } },
];

const step = fc.record({
  action: fc.constantFrom("remember", "remember", "replace", "replace", "retire", "unretire", "forget"),
  text: fc.constantFrom("apple pie", "apple tart", "apple jam"),
  details: fc.record({
    speaker: fc.constantFrom("Ana", "Kim"),
    metadata: fc.record({ size: fc.integer({ min: 1, max: 2 }) }),
    at: days,
    expires: fc.option(days, { freq: 2 }),
  }),
  now: fc.oneof({ arbitrary: fc.constant(day(2)), weight: 2 }, days),
  pick: fc.nat(),
});

async function apply({ action, text, details, pick }, scope, ids) {
  const id = ids[pick % ids.length];
  if (action === "remember" || id === undefined) {
    const receipt = await scope.remember(text, details);
    if (receipt.status === "stored") ids.push(receipt.id);
  } else if (action === "replace") await scope.remember(text, { ...details, replaces: id });
  else if (action === "forget") await scope.forget({ id: ids.splice(ids.indexOf(id), 1)[0] });
  else await scope[action](id);
}

test("a store that stays open filters as a newly opened one does, whatever is written and whatever the clock", async () => {
  const embedder = wordEmbedder();
  const { store: writer, path } = await scratchStore({ embedder });
  const { store: reader } = await scratchStore({ embedder, path });
  let run = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 20, size: "max" }), async (steps) => {
      const name = `scope ${run++}`;
      const ids = [];
      for (const each of steps) {
        await apply(each, writer.scope(name), ids);
        const { store: fresh } = await scratchStore({ embedder, path });
        for (const filter of FILTERS) {
          const recall = (store) =>
            store.scope(name).recall("apple", { ...filter, now: each.now, limit: 50 });
          expect(await recall(reader)).toEqual(await recall(fresh));
        }
        await fresh.close();
      }
    }),
    { seed: 3, numRuns: 25 },
  );
});
