/** Tells the owner where a draft contradicts the wiki. Both sentences stay, since each is true to its source. */
import { groupBy } from "../../../core/batches.ts";
import type { Draft } from "../compile/draft.ts";
import { cite } from "../pages/inline.ts";
import { raise } from "../vault/inbox.ts";
import { nameOf } from "../vault/layout.ts";
import { textPath, type VaultState } from "../vault/state.ts";
import { findStanding } from "./changes.ts";
import type { CitedSentence, Contradiction } from "./verdict.ts";

/** Adds a note to the draft's inbox for each new sentence in dispute, and resolves to how many it added. */
export async function reportContradictions(
  { vaultState, batch, date, sources }: Draft,
  found: Contradiction[],
): Promise<number> {
  const stands = await findStanding(
    vaultState.files,
    found.flatMap(({ sentence, other }) => [sentence, other]),
  );
  const standing = found.filter(({ sentence, other }) => stands(sentence) && stands(other));
  // Two new sentences may each be reported against the other.
  const pairs = groupBy(standing, ({ sentence, other }) => [sentence.text, other.text].sort().join("\n"));
  const disputes = groupBy(
    [...pairs.values()].map(([first]) => first),
    ({ sentence }) => sentence.text,
  );
  for (const dispute of disputes.values()) {
    const [{ sentence, about }] = dispute;
    const sides = [sentence, ...dispute.map(({ other }) => other)];
    raise(vaultState, {
      kind: "contradiction",
      title: about.trim() || nameOf(sentence.page),
      text: (await Promise.all(sides.map((side) => describeSide(vaultState, side)))).join("\n\n"),
      date,
      batch: batch.id,
      sources: sources.map(({ key }) => key),
    });
  }
  return disputes.size;
}

/** A citation holds its source's key, so the note goes when either source is removed. */
async function describeSide(
  vaultState: VaultState,
  { page, text, citations }: CitedSentence,
): Promise<string> {
  const places = (await vaultState.cited(citations)).map(
    ({ source, label, citation }) => `${cite([citation])} ${textPath(source)}${label ? `, ${label}` : ""}`,
  );
  return `${page} says: ${text}\n${places.length > 0 ? `Source: ${places.join("; ")}` : "It cites no source."}`;
}
