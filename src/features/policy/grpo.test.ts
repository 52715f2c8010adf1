import { numpy as np, valueAndGrad } from "@jax-js/jax";
import { beforeAll, expect, test } from "vitest";
import { times } from "../../../test/support/store.ts";
import worked from "../../../trainer/worked-examples.json" with { type: "json" };
import { mean } from "../../core/statistics.ts";
import { WIDTHS } from "./compact/features.ts";
import { gradientOf, grpoLoss, startAutograd } from "./compact/gradient.ts";
import { logProbabilities, networkOf } from "./compact/network.ts";
import { advantagesOf, CLIP } from "./grpo.ts";
import { seededStream } from "./random.ts";

beforeAll(startAutograd);

test("an advantage is the reward less the group's mean, over its sample deviation and ε", () => {
  expect(advantagesOf([1, 2, 3])).toEqual([-1 / 1.05, 0, 1 / 1.05].map((each) => expect.closeTo(each, 5)));
  expect(advantagesOf([0.1, 0.1, 0.1])).toBeUndefined();
});

test.each(worked.examples)("the loss and its slope: $case", (example) => {
  const log = (probability) => np.array([Math.log(probability)]);
  const given = () => ({
    logProbability: log(example.sampled),
    reference: log(example.reference),
    advantage: np.array([example.advantage]),
  });
  const [loss, slope] = valueAndGrad((now) => grpoLoss(now, given(), example.kl).sum())(log(example.now));
  expect(CLIP).toBe(worked.clip);
  expect(loss.item()).toBeCloseTo(example.loss, 4);
  expect(slope.item()).toBeCloseTo(example.slope, 4);
});

test("the gradient is that of the network which plays, over menus of every size", () => {
  const chance = seededStream("gradient");
  const network = networkOf(() => 0.6 * chance() - 0.3);
  const steps = times(70, (n) => {
    const seen = { kind: "evict", rows: times(2 + (n % 11), () => times(WIDTHS.evict, chance)) };
    const logProbability = logProbabilities(network, seen)[n % 2];
    return { seen, chosen: n % 2, logProbability, reference: logProbability, advantage: 2 * chance() - 1 };
  });
  const lossAt = (evict) =>
    mean(
      steps.map(
        (step) =>
          -step.advantage *
          Math.exp(logProbabilities({ evict }, step.seen)[step.chosen] - step.logProbability),
      ),
    );
  const { loss, gradient } = gradientOf(network.evict, steps, 0.1);
  expect(loss).toBeCloseTo(lossAt(network.evict), 4);
  for (const [place, weight] of network.evict.entries()) {
    const slope = (lossAt(network.evict.with(place, weight + 1e-5)) - lossAt(network.evict)) / 1e-5;
    expect(gradient[place]).toBeCloseTo(slope, 4);
  }
});
