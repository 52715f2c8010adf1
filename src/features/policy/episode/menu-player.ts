import type { ToolCall } from "../../../models/chat/types.ts";
import { type Chooser, type Menu, OPTIONS } from "./menus.ts";
import type { Observation, Player } from "./player.ts";
import { overlap, type Statement, tokensOf } from "./statement.ts";

/** The similarity threshold at which a quoted text matches itself and almost nothing else. */
const VERBATIM = 0.99;
/** The share of their words that two sentences have in common before one may be an update of the other. */
const RESTATEMENT = 0.5;

type Call = [name: string, input: object];
type Pick = <Chosen extends Menu>(menu: Chosen) => Promise<Chosen["options"][number]>;

/** Turns a chooser's picks into calls of the same tools that a chat model has. */
export function menuPlayer(chooser: Chooser): Player {
  return {
    writes: false,
    meet(observation) {
      const pick: Pick = async (menu) => menu.options[await chooser(menu, observation)];
      const turns = (
        observation.stage === 1 ? playStage1 : observation.stage === 2 ? playStage2 : playStage3
      )(observation, pick);
      return async (key) => {
        let turn = await turns.next();
        while (!turn.done && turn.value.length === 0) turn = await turns.next();
        const calls: Call[] = turn.value ?? [];
        const toolCalls = calls.map(
          ([name, input], place): ToolCall => ({ id: `${key}/${place}`, name, input: JSON.stringify(input) }),
        );
        return { text: "", toolCalls };
      };
    },
  };
}

/** Plays stage 1. The new sentences and the notes form one pool, which is evicted from until it fits. */
async function* playStage1(observation: Observation, pick: Pick): AsyncGenerator<Call[]> {
  const fresh = observation.pieces[observation.pieces.length - 1];
  const ids = new Map(observation.notes().map(({ id, text }) => [text, id]));
  const stored = observation.pieces.flat().filter(({ text }) => ids.has(text));
  const pool = new Set([...stored, ...fresh]);

  const revised = new Map<Statement, Statement>();
  const related = stored.filter(({ text }) => observation.related.some((note) => note.text === text));
  for (const newer of fresh) {
    const older = related.find((each) => pool.has(each) && restates(newer, each));
    if (!older || (await pick({ kind: "revise", options: OPTIONS.revise, older, newer })) === "add") continue;
    revised.set(newer, older);
    pool.delete(older);
  }

  while (pool.size > 0) {
    const options = [...pool];
    const fits = tokensOf(options) <= observation.room;
    if (fits && (await pick({ kind: "admit", options: OPTIONS.admit, pool: options })) === "keep") break;
    pool.delete(options.length === 1 ? options[0] : await pick({ kind: "evict", options }));
  }

  const admitted = fresh.filter((each) => pool.has(each));
  const updated = admitted.map((each) => revised.get(each));
  yield [
    ...stored
      .filter((each) => !pool.has(each) && !updated.includes(each))
      .map(({ text }): Call => ["delete_memory", { id: ids.get(text), confirm: true }]),
    ...admitted.flatMap(({ text: content }, place): Call[] =>
      updated[place] ? [["update_memory", { id: ids.get(updated[place].text), content }]] : [],
    ),
    ...admitted.flatMap(({ text: content }, place): Call[] =>
      updated[place] ? [] : [["add_memory", { content }]],
    ),
  ];
}

function restates({ wording: newer }: Statement, { wording: older }: Statement): boolean {
  return overlap(newer.terms, older.terms) >= RESTATEMENT * Math.max(1, newer.terms.size, older.terms.size);
}

async function* playStage2(observation: Observation, pick: Pick): AsyncGenerator<Call[]> {
  yield await chooseFilterCalls("screen", observation, pick);
  yield await chooseSummaryCalls(observation, pick);
}

async function* playStage3(observation: Observation, pick: Pick): AsyncGenerator<Call[]> {
  const limit =
    observation.notes().length > 0 ? await pick({ kind: "retrieve", options: OPTIONS.retrieve }) : 0;
  if (limit > 0) yield [["retrieve_memory", { query: observation.question?.text, limit }]];
  yield await chooseFilterCalls("sift", observation, pick);
  yield await chooseSummaryCalls(observation, pick);
  yield [["finish", {}]];
}

async function chooseFilterCalls(
  kind: "screen" | "sift",
  observation: Observation,
  pick: Pick,
): Promise<Call[]> {
  const parts = observation.context.parts();
  const criteria: string[] = [];
  for (const part of parts)
    if ((await pick({ kind, options: OPTIONS[kind], part, parts })) === "remove") criteria.push(part.text);
  return criteria.length > 0 ? [["filter_context", { criteria, threshold: VERBATIM }]] : [];
}

async function chooseSummaryCalls(observation: Observation, pick: Pick): Promise<Call[]> {
  if (observation.context.parts().length < 2) return [];
  return (await pick({ kind: "condense", options: OPTIONS.condense })) === "leave"
    ? []
    : [["summarize_context", {}]];
}
