/** Measures what the brief and the prompt's memories hold, at the sizes that the hooks use. */

import { mean } from "../../src/core/statistics.ts";
import { brief, relevant } from "../../src/features/unasked/operations/prompts.ts";
import { earlierTurns, type Subject } from "./corpora.ts";
import { type History, NOW, newestOf } from "./histories.ts";
import { SCOPE } from "./stores.ts";

export const UNASKED_COLUMNS = [
  "given",
  "changed",
  "stale",
  "quiet",
  "standing",
  "passing",
  "start",
  "prompt",
  "lines",
  "useful",
] as const;

/** What is known of one prompt. A figure that does not apply to it is missing. */
export type Outcome = Partial<Record<(typeof UNASKED_COLUMNS)[number], number>>;

export async function playHistory({ store: { call } }: Subject, history: History): Promise<Outcome[]> {
  const plain = (text: string): string => text.replace(/[^\p{L}\p{N}]+/gu, " ").trim();
  const statements = new Map(
    history.turns.map(({ ref, text, span }) => [ref, plain(text.slice(span?.start, span?.end))]),
  );
  const share = (text: string, labels: string[]): number | undefined =>
    labels.length > 0
      ? mean(labels.map((label) => Number(plain(text).includes(statements.get(label) ?? ""))))
      : undefined;

  const start = await call(brief, { scope: SCOPE });
  const outcomes: Outcome[] = [
    {
      standing: share(start.text, history.standing),
      passing: share(start.text, history.passing),
      start: start.text.length / 4,
    },
  ];
  for (const prompt of history.prompts) {
    const { kind, need, fine, turns } = prompt;
    const input = {
      scope: SCOPE,
      prompt: turns[turns.length - 1],
      earlier: earlierTurns(prompt),
      except: start.ids,
      now: NOW,
    };
    const { text, items } = await call(relevant, input);
    const whole = `${start.text}\n${text}`;
    const given = share(whole, need);
    const olds = [...history.replacedBy.keys()].filter((old) => need.includes(newestOf(history, old)));
    const isStale = olds.some(
      (old) => share(whole, [old]) === 1 && share(whole, [newestOf(history, old)]) === 0,
    );
    outcomes.push(
      kind === "nothing"
        ? { quiet: Number(text === "") }
        : { given, prompt: text.length / 4, lines: items.length },
    );
    if (kind === "changed") outcomes.push({ changed: given, stale: Number(isStale) });
    outcomes.push(
      ...items.map(({ metadata }) => ({
        useful: Number([...need, ...fine, ...olds].includes(String(metadata.ref))),
      })),
    );
  }
  return outcomes;
}

/** In the order of `UNASKED_COLUMNS`. */
export function summarise(outcomes: Outcome[]): string[] {
  return UNASKED_COLUMNS.map((column) => {
    const figure = mean(outcomes.flatMap((outcome) => outcome[column] ?? []));
    return Number.isNaN(figure) ? "" : figure.toFixed(/^(start|prompt)$/.test(column) ? 0 : 2);
  });
}
