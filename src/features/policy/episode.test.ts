import { describe, expect, test } from "vitest";
import { taskFile, taskNumber } from "../../../test/support/policy.ts";
import { scratchStore, times } from "../../../test/support/store.ts";
import { unjournaled } from "../../runs/steps.ts";
import { dropAll, keepAll, plain } from "./baselines.ts";
import { compactLearner } from "./compact/learner.ts";
import { WEIGHTS } from "./defaults.ts";
import { menuPlayer } from "./episode/menu-player.ts";
import { fixedScenario } from "./evaluate.ts";
import { playAll } from "./rollouts.ts";
import { readTasks } from "./tasks.ts";

const RULES = { room: 0.4, window: 640, distractors: 3 };

async function play(players, { row = taskNumber(0), rules = RULES } = {}) {
  const tasks = await readTasks(taskFile([row, ...times(3, (n) => taskNumber(n + 1))]));
  const scenario = await fixedScenario(tasks, 0, rules);
  const openStore = async () => (await scratchStore({ path: ":memory:" })).store;
  const rollouts = await playAll(
    { steps: unjournaled(), weights: WEIGHTS, openStore },
    "test",
    scenario,
    players,
  );
  return { scenario, rollouts, ...rollouts[0] };
}

/** A player that writes. `callsFor` gives the calls of each turn, as [name, input]. */
function writer(callsFor) {
  return {
    writes: true,
    meet(sight) {
      let turn = 0;
      return async (key, messages) => ({
        text: "",
        toolCalls: (callsFor(sight, turn++, messages) ?? []).map(([name, input], place) => ({
          id: `${key}/${place}`,
          name,
          input: JSON.stringify(input),
        })),
      });
    },
  };
}

/** Stores what names a pet, retrieves it, and answers rightly. `idle` is called at the start of every loop. */
function diligent(idle = () => []) {
  return writer((sight, turn) => {
    const { stage, pieces } = sight;
    if (turn > 0) return stage === 3 ? [["answer", { text: "100 grams" }]] : [];
    const facts = stage === 1 ? pieces.at(-1).filter(({ text }) => /Pet/.test(text)) : [];
    const retrieval = stage === 3 ? [["retrieve_memory", { query: "Pet0" }]] : [];
    return [...idle(sight), ...facts.map(({ text }) => ["add_memory", { content: text }]), ...retrieval];
  });
}

describe("what a player is shown", () => {
  test("the late fact comes in stage 2, the question in stage 3, and the answer never", async () => {
    const row = { ...taskNumber(0), answer: "GOLD" };
    const { scenario, outcome } = await play([writer(() => [])], { row });
    const shown = (stage) => JSON.stringify(outcome.moves.filter((move) => move.stage === stage));
    const [late] = scenario.labels.facts.filter((fact) => !scenario.labels.offered.includes(fact));
    const where = (text) => [1, 2, 3].filter((stage) => shown(stage).includes(text));
    expect(where(scenario.labels.offered[0])).toEqual([1]);
    expect(where(late)).toEqual([2, 3]);
    expect(where(row.question)).toEqual([3]);
    expect(where("GOLD")).toEqual([]);
  });

  test("nothing that the compact policy sees or is sent depends on the labels, or early on the question", async () => {
    const learner = await compactLearner(1, undefined);
    async function seenWith(changes) {
      const seen = [[], [], []];
      const spy = async (menu, sight) => {
        seen[sight.stage - 1].push(
          await learner.see(menu, sight),
          sight.context.view(),
          sight.pieces,
          sight.arrivals,
          sight.question,
        );
        return plain(menu, sight);
      };
      await play([menuPlayer(spy)], { row: { ...taskNumber(0), facts: ["keeps Pet0"], ...changes } });
      return seen;
    }
    const usual = await seenWith({});
    expect(await seenWith({ answer: "other", facts: ["Good morning"] })).toEqual(usual);
    const otherQuestion = await seenWith({ question: "Did it rain?" });
    expect(otherQuestion.slice(0, 2)).toEqual(usual.slice(0, 2));
    expect(otherQuestion[2]).not.toEqual(usual[2]);
  });

  test("a full store refuses a note, and shows every note to evict from", async () => {
    const hoarder = writer(({ stage, pieces }, turn) =>
      stage === 1 && turn === 0 ? pieces.at(-1).map(({ text }) => ["add_memory", { content: text }]) : [],
    );
    const { outcome } = await play([hoarder]);
    const { messages } = outcome.moves.findLast(({ stage }) => stage === 1);
    expect(messages.at(-1).content).toMatch(/^Error: The note takes \d+ tokens, and \d+ are free/);
    const lastPiece = messages.findLast(({ role }) => role === "user").content;
    expect(outcome.notes.length).toBeGreaterThan(3);
    for (const note of outcome.notes) expect(lastPiece).toContain(note);
  });
});

describe("the reward", () => {
  test("idle calls earn nothing", async () => {
    const idlers = [
      () => [["filter_context", { criteria: "zebra" }]],
      () => [["retrieve_memory", { query: "zebra" }]],
      () => [["update_memory", { id: "99", content: "x" }]],
      ({ pieces }) =>
        pieces.length === 1
          ? [
              ["add_memory", { content: "Zebra" }],
              ["update_memory", { id: "1", content: "Zebras" }],
              ["delete_memory", { id: "2", confirm: true }],
            ]
          : [],
      ({ stage }) => (stage === 1 ? [["summarize_context", {}]] : []),
    ];
    const { rollouts } = await play([diligent(), ...idlers.map(diligent)]);
    const [busy, ...idle] = rollouts.map(({ measures }) => measures);
    expect(busy).toMatchObject({ task: 1, factsKept: 1, factsInContext: 1, penalty: 0 });
    for (const { reward } of idle) expect(reward).toBeLessThanOrEqual(busy.reward);
  });

  test("dropping everything earns nothing, and finishing is not penalised", async () => {
    const { measures } = await play([menuPlayer(dropAll)]);
    expect(measures).toMatchObject({ reward: 0, factsKept: 0, factsInContext: 0, penalty: 0 });
  });

  test("no answer, the turn limit and overflow are penalised", async () => {
    const endless = writer(({ stage }) => (stage === 3 ? [["retrieve_memory", { query: "zebra" }]] : []));
    const { rollouts } = await play([writer(() => []), endless]);
    expect(rollouts.map(({ outcome, measures }) => [outcome.answer, measures.penalty])).toEqual([
      [null, 1],
      [null, 2],
    ]);
    expect((await play([menuPlayer(keepAll)], { rules: { ...RULES, window: 60 } })).measures.penalty).toBe(
      0.5,
    );
  });

  test("an answer in an earlier stage only ends that stage", async () => {
    const { outcome } = await play([
      writer(({ stage }) => (stage < 3 ? [["answer", { text: "100 grams" }]] : [])),
    ]);
    expect(outcome.moves.map(({ stage }) => stage)).toEqual([1, 2, 3]);
    expect(outcome.answer).toBeNull();
  });

  test("an update that replaces a stale note earns more than keeping both", async () => {
    const pieces = ["The office door code is 1111.", "The office door code is 2222."];
    const row = { pieces, question: "What is the door code?", facts: ["2222"], stale: ["1111"] };
    const updater = (menu, sight) => (menu.kind === "revise" ? 1 : plain(menu, sight));
    const { rollouts } = await play([updater, plain].map(menuPlayer), { row, rules: { ...RULES, room: 1 } });
    expect(rollouts.map(({ outcome }) => outcome.notes)).toEqual([pieces.slice(1), pieces]);
    expect(rollouts[0].outcome.moves.flatMap(({ toolCalls }) => toolCalls)[1].name).toBe("update_memory");
    expect(rollouts[0].measures.memory).toBeGreaterThan(rollouts[1].measures.memory);
  });
});
