/** Untrained baseline choosers. They see what the policy sees, and pick from the same menus. */
import { RETRIEVED } from "../agent/memory-tools.ts";
import { type Chooser, OPTIONS } from "./episode/menus.ts";
import type { Stage } from "./episode/player.ts";
import { anyPlace, type Random } from "./random.ts";

/** Stores everything and evicts the oldest, retrieves the usual number, and never cuts its context. */
export const plain: Chooser = ({ kind }) => (kind === "retrieve" ? OPTIONS.retrieve.indexOf(RETRIEVED) : 0);

/** Like `plain`, but retrieves as many notes as it can. */
export const keepAll: Chooser = ({ kind, options }) => (kind === "retrieve" ? options.length - 1 : 0);

/** Stores nothing, and removes every message. */
export const dropAll: Chooser = ({ kind }) =>
  Number(kind === "admit" || kind === "screen" || kind === "sift");

/** Like `plain`, but evicts the sentence that stands furthest from the start of its piece. */
export const lead: Chooser = (menu, observation) => {
  if (menu.kind !== "evict") return plain(menu, observation);
  const positions = menu.options.map(({ position }) => position);
  return positions.indexOf(Math.max(...positions));
};

/** Fills the store, and makes every other choice at random. */
export function random(nextRandom: Random): Chooser {
  return ({ kind, options }) => (kind === "admit" ? 0 : anyPlace(options.length, nextRandom));
}

/** Returns a chooser that uses `standIn` in the given stages, and `chooser` in the others. */
export function except(chooser: Chooser, stages: Stage[], standIn: Chooser): Chooser {
  return (menu, observation) => (stages.includes(observation.stage) ? standIn : chooser)(menu, observation);
}
