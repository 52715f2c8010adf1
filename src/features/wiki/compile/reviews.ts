/** Each published batch keeps its reviews in the vault. */
import { parseJson } from "../../../formats/json.ts";
import type { Finding } from "../gates/finding.ts";
import type { Review } from "../gates/verdict.ts";
import { REVIEWS } from "../vault/layout.ts";
import type { VaultState } from "../vault/state.ts";
import type { Draft } from "./draft.ts";

export interface Reviewed {
  /** Every round of review, in order. The last is the one that passed. */
  rounds: Review[];
  /** The minor findings, which wait for `wiki fix`. */
  open: Finding[];
  /** How many contradictions were reported in the inbox. */
  contradictions: number;
}

export interface KeptReview extends Omit<Reviewed, "contradictions"> {
  batch: string;
  sources: string[];
  reviewer: string | null;
  date: string;
}

export function keepReview(
  { files }: VaultState,
  { batch, sources, reviewer, date }: Draft,
  { open, rounds }: Reviewed,
): void {
  const kept: KeptReview = {
    batch: batch.id,
    sources: sources.map(({ key }) => key),
    reviewer,
    date,
    open,
    rounds,
  };
  files.write(`${REVIEWS}${batch.id}.json`, `${JSON.stringify(kept, null, 1)}\n`);
}

export async function readReview({ files }: VaultState, path: string): Promise<KeptReview> {
  return parseJson(await files.read(path), `${path} is damaged`) as KeptReview;
}

/** Lists the reviews that have open findings. Only the latest review of each source counts. */
export async function openReviews(vaultState: VaultState): Promise<(KeptReview & { path: string })[]> {
  const latest = new Set(
    [...vaultState.sources.values()].map(({ compiled }) => `${REVIEWS}${compiled?.batch}.json`),
  );
  const paths = vaultState.files.under(REVIEWS).filter((path) => latest.has(path));
  const reviews = await Promise.all(
    paths.map(async (path) => ({ ...(await readReview(vaultState, path)), path })),
  );
  return reviews.filter(({ open }) => open.length > 0);
}
