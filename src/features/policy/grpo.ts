import { mean } from "../../core/statistics.ts";

export const GROUP_SIZE = 8;
/** How far an importance ratio may move from 1 before it is clipped. */
export const CLIP = 0.2;
/**
 * Added to the standard deviation. It is large enough that a group whose rollouts differ by a few tokens gets
 * smaller advantages than one whose rollouts differ by a fact.
 */
const EPSILON = 0.05;

/**
 * How much better than its group each rollout did. Every step of all three stages is given its rollout's
 * advantage. Undefined for a group whose rewards are all the same, which teaches nothing.
 */
export function advantagesOf(rewards: number[]): number[] | undefined {
  if (rewards.every((reward) => reward === rewards[0])) return undefined;
  const average = mean(rewards);
  const squares = rewards.reduce((sum, reward) => sum + (reward - average) ** 2, 0);
  const deviation = Math.sqrt(squares / (rewards.length - 1));
  return rewards.map((reward) => (reward - average) / (deviation + EPSILON));
}
