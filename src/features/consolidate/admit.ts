import { DEFAULTS, type Prepared, prepare } from "../../memory/draft.ts";
import type { Entailer } from "../../models/entailer.ts";
import { DERIVED_FACT } from "../../recall/leads.ts";
import type { Watch } from "../../runs/run.ts";
import { verifyClaims } from "../verify/verify.ts";
import type { Excerpt } from "./excerpts.ts";
import type { Proposal } from "./extract.ts";
import { entityTag } from "./facts.ts";

/** Which of the proposals their own citations support. */
export async function verifyFacts(
  proposals: Proposal[],
  entailer: Entailer | undefined,
  watch: Watch,
): Promise<{ supported: boolean[]; notices: string[] }> {
  const claims = proposals.map(({ text, excerpts }) => ({
    claim: text,
    source: excerpts.map(inThirdPerson).join("\n\n"),
  }));
  const verifications = await verifyClaims(claims, entailer, watch);
  return {
    supported: verifications.map(({ verdict }) => verdict === "supported"),
    notices: [...new Set(verifications.flatMap(({ notices }) => notices))],
  };
}

/** Replaces "I" and "my" with the speaker's name, since the verifier reads only a few sentences at a time. */
function inThirdPerson({ speaker, text }: Excerpt): string {
  if (speaker === null) return text;
  const who = /^(user|assistant)$/.test(speaker) ? `the ${speaker}` : speaker;
  const forms: Record<string, string> = {
    i: who,
    me: who,
    my: `${who}'s`,
    "i'm": `${who} is`,
    "i am": `${who} is`,
    "i've": `${who} has`,
    "i'll": `${who} will`,
    "i'd": `${who} would`,
  };
  const named = text.replace(
    /\b(?:I(?:['’](?:m|ve|ll|d)| am)?|[Mm]y|me)\b/g,
    (word) => forms[word.toLowerCase().replace("’", "'")],
  );
  return `${speaker}: ${named}`;
}

/** A fact is dated by the last of its sources, so that "yesterday" in it means what it did there. */
export function prepareFact(
  scope: string,
  { text, entities, excerpts }: Proposal,
  redacts: boolean,
): Promise<Prepared> {
  const { at } = excerpts.reduce((last, each) => (Date.parse(each.at) >= Date.parse(last.at) ? each : last));
  const sources = excerpts.map(({ id, start, end }) => ({ id, start, end }));
  const draft = {
    text,
    at,
    sources,
    kind: DERIVED_FACT,
    tags: entities.map(entityTag),
    metadata: { entities },
  };
  return prepare(scope, draft, { inherited: DEFAULTS, redacts });
}
