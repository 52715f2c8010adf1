/** Small parts of a history, as a new user's scope is. Most prompts then have no answer, however well something matches. */
import { sample } from "../../src/core/statistics.ts";
import { overlap } from "../../src/recall/notes/find.ts";
import { splitStatements } from "../../src/recall/notes/statements.ts";
import { type History, newestOf, type Prompt, type Turn } from "./histories.ts";

const UNANSWERED = 8;

/** A few of its conversations. Some questions that have an answer were asked before without getting it. */
export function smallPartOf(history: History, random: () => number): History {
  const conversationOf = ({ thread, ref }: Turn): string => thread ?? ref;
  const chosen = sample([...new Set(history.turns.map(conversationOf))], 1 + 9 * random() ** 2, random);
  const part = cutTo(
    history,
    history.turns.filter((turn) => chosen.includes(conversationOf(turn))),
    random,
  );
  const askedBefore = part.prompts
    .filter(({ kind, need }) => need.length > 0 && /^(asked|found)$/.test(kind))
    .flatMap(({ turns: [text] }, place) =>
      [`so ${text}`, `again, ${text}`].map((wording, time) => ({
        ...part.turns[0],
        span: undefined,
        ref: `asked ${place} ${time}`,
        thread: `asked ${place} ${time}`,
        text: wording,
        speaker: "user",
        kind: "message",
      })),
    );
  return { ...part, turns: [...part.turns, ...askedBefore] };
}

/** A few of the sentences that last, each saved on purpose. */
export function fewNotesOf(history: History, random: () => number): History {
  const lasting = history.turns.filter(({ ref, span }) => span && !history.passing.includes(ref));
  const chosen = sample(lasting, 1 + 20 * random() ** 2, random);
  const notes = lasting
    .filter((turn) => chosen.includes(turn))
    .map(({ text, span = { start: 0, end: 0 }, ...turn }): Turn => {
      const sentences = splitStatements(text).filter((each) => overlap(each, span));
      const { start } = sentences[0];
      return {
        ...turn,
        text: text.slice(start, sentences[sentences.length - 1].end),
        span: { start: span.start - start, end: span.end - start },
        speaker: null,
        thread: null,
        kind: "note",
      };
    });
  return cutTo(history, notes, random);
}

/** Keeps the prompts that these turns answer, and some that they have nothing to do with. */
function cutTo(history: History, turns: Turn[], random: () => number): History {
  const isHeld = (label: string): boolean => turns.some(({ ref }) => ref === label);
  const isTouched = ({ need, fine }: Prompt): boolean =>
    [...need, ...fine].some(isHeld) ||
    [...history.replacedBy.keys()].some((old) => isHeld(old) && need.includes(newestOf(history, old)));
  const answered = history.prompts.filter(({ need }) => need.length > 0 && need.every(isHeld));
  const untouched = history.prompts.filter((prompt) => !isTouched(prompt));
  const unanswered = sample(untouched, UNANSWERED, random).map(
    (prompt): Prompt => ({ ...prompt, kind: "nothing", need: [], fine: [] }),
  );
  return {
    ...history,
    turns,
    prompts: [...answered, ...unanswered],
    replacedBy: new Map([...history.replacedBy].filter((pair) => pair.every(isHeld))),
    standing: history.standing.filter(isHeld),
    passing: history.passing.filter(isHeld),
  };
}
