/**
 * Lines up messages that are imported again with the positions that they had before. Nothing is known of a forgotten
 * message's text, so it is told by the messages around it that are still stored.
 */

/** New positions are this far apart, which leaves room for messages that are inserted later. */
const STEP = 2 ** 20;

export interface Aligned {
  position: number;
  /** `unsure` if it may be a forgotten message or a new one. */
  is: "stored" | "new" | "forgotten" | "unsure";
}

export interface Sequence {
  /** For each message, the positions of the stored messages that it may be, in ascending order. */
  candidates: number[][];
  /** The positions of forgotten messages, in ascending order. */
  forgotten: number[];
  /** The position of the message before these, or -Infinity. */
  after: number;
  /** Set if new messages are no likelier at the ends of the sequence than anywhere else. */
  growsAnywhere: boolean;
}

export function align({ candidates, forgotten, after, growsAnywhere }: Sequence): Aligned[] {
  const anchors = chooseAnchors(candidates, after);
  const stored = [after, ...anchors.filter((position) => position !== undefined)];
  const isInOrder = stored.every((position, index) => index === 0 || position >= stored[index - 1]);
  const aligned: Aligned[] = [];
  let from = after;
  for (const [index, anchor] of [...anchors, Infinity].entries()) {
    if (anchor === undefined) continue;
    const count = index - aligned.length;
    if (count > 0) {
      // Once messages have been reordered, a forgotten one may be anywhere.
      const lost = isInOrder ? forgotten.filter((each) => from < each && each < anchor) : forgotten;
      for (const each of fillGap(count, { from, to: anchor, lost }, isInOrder && !growsAnywhere))
        aligned.push(each);
    }
    if (anchor < Infinity) aligned.push({ position: anchor, is: "stored" });
    from = anchor;
  }
  return aligned;
}

/** Each message takes the first of its candidates that follows its predecessor, or else the last. */
function chooseAnchors(candidates: number[][], after: number): (number | undefined)[] {
  let last = after;
  return candidates.map((positions) => {
    const position = positions.find((each) => each > last) ?? positions.at(-1);
    last = position ?? last;
    return position;
  });
}

interface Gap {
  from: number;
  to: number;
  /** The positions of the forgotten messages that it may hold. */
  lost: number[];
}

/** Places the `count` messages that lie between two stored ones, or beyond the first or last. */
function fillGap(count: number, { from, to, lost }: Gap, growsAtEnds: boolean): Aligned[] {
  const forgotten = lost.map((position): Aligned => ({ position, is: "forgotten" }));
  const surplus = count - lost.length;
  if (surplus <= 0) return forgotten.slice(0, count);
  if (lost.length === 0) return spread(count, from, to, "new");
  if (growsAtEnds && to === Infinity)
    return [...forgotten, ...spread(surplus, lost[lost.length - 1], to, "new")];
  if (growsAtEnds && from === -Infinity) return [...spread(surplus, from, lost[0], "new"), ...forgotten];
  return spread(count, from, to, "unsure");
}

/** The first position of a new sequence is 0, which is also that of a memory that was not imported. */
function spread(count: number, from: number, to: number, is: Aligned["is"]): Aligned[] {
  const start = from > -Infinity ? from : to < Infinity ? to - (count + 1) * STEP : -STEP;
  const step = to < Infinity ? (to - start) / (count + 1) : STEP;
  return Array.from({ length: count }, (_, index) => ({
    position: Math.round(start + (index + 1) * step),
    is,
  }));
}
