/** Features that predict, before any question is known, whether a sentence will be needed. */
import { mean } from "../../../core/statistics.ts";
import { dot } from "../../agent/similarity.ts";
import { overlap, type Piece, type Statement, tokensOf, type Wording } from "../episode/statement.ts";

export const WORTH_FEATURES = 21;

/** A unit vector for each text, or an empty one where there is no embedder. */
export type VectorOf = (text: string) => Float32Array;

/** The combined wording of a piece, with its first sentence. */
interface Topic extends Wording {
  piece: Piece;
  lead: Statement;
}

/** Whether a sentence names another's subject, and not merely as a part of its own. */
export function mentions(statement: Statement, other: Statement): boolean {
  if (other.subject === "" || statement.subject.includes(other.subject)) return false;
  const { terms } = other.title;
  return statement.sentence.includes(other.subject) || overlap(terms, statement.wording.terms) === terms.size;
}

/** The features of any sentence of these pieces, each with a spread of about 1. */
export function worthAmong(pieces: Piece[], vectorOf: VectorOf): (statement: Statement) => number[] {
  const topics = pieces.map(buildTopic);
  const rivals = Math.max(1, topics.length - 1);
  const spread = (field: keyof Wording, word: string): number =>
    Math.max(0, topics.filter((topic) => topic[field].has(word)).length - 1);
  const echo = (field: keyof Wording, words: Iterable<string>): number =>
    Math.log1p((3 * [...words].reduce((sum, word) => sum + spread(field, word), 0)) / rivals);
  const echoed = (field: keyof Wording, { wording }: Statement): number =>
    Math.log1p([...wording[field]].filter((word) => spread(field, word) > 0).length);

  const named = once((statement: Statement) => topics.filter(({ lead }) => mentions(statement, lead)));
  const namers = once((topic: Topic) =>
    topics.filter(({ piece }) => piece.some((each) => named(each).includes(topic))),
  );
  // A subject that many pieces name is background, so a mention counts more the fewer pieces name it.
  const leadsOn = (statement: Statement): number =>
    highest(named(statement).map((topic) => 1 / namers(topic).length));

  const ofTopic = once((topic: Topic): number[] => {
    const { piece, lead } = topic;
    const others = topics.filter((other) => other !== topic);
    const titled = lead.subject === "" ? [] : others.filter((other) => other.lead.subject !== "");
    const targets = piece.flatMap(named);
    const twin = (field: keyof Wording): number =>
      highest(others.map((other) => overlap(topic[field], other[field]))) / Math.max(1, topic[field].size);
    return [
      1.7 * Math.log(tokensOf(piece) / 150),
      2.5 * Number(namers(topic).length > 0),
      2 *
        Math.log1p(
          titled.filter((other) => other.piece.some((each) => each.sentence.includes(lead.subject))).length,
        ),
      3 * Number(titled.some((other) => lead.subject.includes(other.lead.subject))),
      2 * Number(targets.length > 0),
      3 * Number(targets.some((target) => namers(topic).includes(target))),
      3 * highest(piece.map(leadsOn)),
      1.3 * highest(piece.map(({ wording }) => echo("pairs", wording.pairs))) - 1.5,
      6 * twin("terms") - 1.5,
      5 * twin("details") - 1.5,
    ];
  });

  const topicHolding = new Map(topics.flatMap((topic) => topic.piece.map((each) => [each, topic])));
  return once((statement: Statement): number[] => {
    const topic = topicHolding.get(statement) ?? buildTopic([statement]);
    const others = topics.filter((other) => other !== topic);
    const { wording, title, position, tokens, text } = statement;
    const cosines = others.map(({ lead }) => dot(vectorOf(text), vectorOf(lead.text)));
    return [
      1,
      2 * Number(position === 0),
      1.4 * Math.log1p(position) - 1.4,
      2.4 * Math.log(tokens / 36),
      4 * leadsOn(statement),
      1.4 * echoed("details", statement) - 1.4,
      1.3 * echoed("pairs", statement) - 1,
      1.3 *
        echo(
          "terms",
          [...wording.terms].filter((term) => !title.terms.has(term)),
        ) -
        1.5,
      1.4 * Math.log1p(highest(others.map(({ pairs }) => overlap(wording.pairs, pairs)))) - 1,
      4 * (cosines.length > 0 ? mean(cosines) : 0) - 1.3,
      4 * highest(cosines) - 2,
      ...ofTopic(topic),
    ];
  });
}

const buildTopic = once((piece: Piece): Topic => {
  const [lead] = piece;
  const all = (field: keyof Wording): Set<string> =>
    new Set([...lead.title[field], ...piece.flatMap(({ wording }) => [...wording[field]])]);
  return { piece, lead, terms: all("terms"), details: all("details"), pairs: all("pairs") };
});

export function highest(values: number[]): number {
  return values.reduce((most, value) => Math.max(most, value), 0);
}

export function once<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => {
    const value = known.get(key) ?? compute(key);
    known.set(key, value);
    return value;
  };
}
