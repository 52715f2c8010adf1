/** How likely each passage is to be one that the query needs. Unlike a score, this compares across queries. */
import type { Candidate, CandidateSet } from "./candidates.ts";
import { type PackedNetwork, runNetwork, sigmoid, softmax } from "./network.ts";
import { total } from "./numbers.ts";
import type { Ranked } from "./rank.ts";
import { isAtTheTimeAsked } from "./signals.ts";
import { isMachine } from "./speakers.ts";
import { has } from "./traits.ts";

/** The least relevance of what plainly answers: a look-up that is matched exactly, or what was said at the time asked. */
const PLAIN_ANSWER = 0.6;

/** Gives the relevance of any passage of a ranking, working each out when it is first asked for. */
export function relevanceIn(
  ranking: Ranked[],
  candidateSet: CandidateSet,
  network: PackedNetwork,
): (ranked: Ranked) => number {
  if (candidateSet.query.isSmallTalk) return () => 0;
  const features = relevanceFeatures(ranking, candidateSet);
  return (ranked) => {
    const fitted = sigmoid(runNetwork(network, features(ranked))[0]);
    if (answersPlainly(ranked, candidateSet)) return Math.max(fitted, PLAIN_ANSWER);
    // If the query names only a time, a passage from another time that mentions no date is irrelevant.
    return candidateSet.query.isOnlyAboutTime && ranked.entry.about === null ? 0 : fitted;
  };
}

function answersPlainly({ candidate }: Ranked, candidateSet: CandidateSet): boolean {
  const { query, classification } = candidateSet;
  if (query.isOnlyAboutTime) return isAtTheTimeAsked(candidate, candidateSet) > 0.5;
  // "Commit it" is three words too, but it asks for something to be done.
  const isBare = query.keywords.length >= query.text.split(/\s+/).length && classification.followUp < 0.5;
  return query.isLookup && isBare && candidate.coverage > 0.999 && !has(candidate.entry, "onlyAsks");
}

/** The inputs of the relevance network, for the passages of a ranking as `rank` gave it. */
export function relevanceFeatures(
  ranking: Ranked[],
  candidateSet: CandidateSet,
): (ranked: Ranked) => number[] {
  const { query, classification, candidates } = candidateSet;
  const shares = softmax(ranking.map(({ fittedScore }) => fittedScore));
  const shareOf = new Map(ranking.map((ranked, place) => [ranked, shares[place]]));
  const highest = (value: (candidate: Candidate) => number): number =>
    candidates.reduce((most, candidate) => Math.max(most, value(candidate)), 0);
  const topShare = shares.reduce((most, share) => Math.max(most, share), 0);
  const queryFeatures = [
    2 * classification.need - 1,
    logOdds(classification.need),
    Number(query.isQuestion),
    Number(query.isAboutThePast),
    Math.log1p(query.keywords.length) / 2,
    sizeFeature(candidateSet),
    candidateSet.trust,
    highest(({ closeness, notes }) => Math.max(closeness, notes[0]?.closeness ?? 0)),
    highest(({ coverage }) => coverage),
    highest(({ notes }) => (notes[0] ? notes[0].onTopic * notes[0].lasting : 0)),
    topShare,
  ];
  return (ranked) => {
    const share = shareOf.get(ranked) ?? 0;
    const rankFeatures = [
      share,
      Math.max(Math.log(share), -12) / 4,
      Math.max(Math.log(share / topShare), -12) / 4,
    ];
    return [...queryFeatures, ...rankFeatures, ...passageFeatures(ranked.candidate)];
  };
}

function passageFeatures({
  entry,
  closeness,
  coverage,
  hits,
  notes,
  previous,
  byNamed,
}: Candidate): number[] {
  const note = notes.at(0);
  return [
    closeness,
    coverage,
    Math.log1p(hits.filter((hit) => hit > 0).length),
    Math.max(closeness, note?.closeness ?? 0),
    note?.lasting ?? 0,
    note?.standing ?? 0,
    note?.change ?? 0,
    note?.onTopic ?? 0,
    previous?.closeness ?? 0,
    previous?.coverage ?? 0,
    Number(isMachine(entry.speaker)),
    Number(entry.speaker === null),
    Number(byNamed),
    Number(has(entry, "onlyAsks")),
    Math.log1p(entry.length) / 3,
  ];
}

/** The inputs of the network that says whether a query needs anything, from the relevance of each of its passages. */
export function needFeatures(relevances: number[], candidateSet: CandidateSet): number[] {
  const highest = relevances.reduce((most, relevance) => Math.max(most, relevance), 0);
  return [
    logOdds(highest),
    Math.log(total(relevances) + 0.01) / 2,
    logOdds(candidateSet.classification.need),
    sizeFeature(candidateSet),
    candidateSet.trust,
  ];
}

function logOdds(probability: number): number {
  return Math.log((probability + 0.01) / (1.01 - probability)) / 3;
}

/** The networks were fitted on scopes of up to a few thousand passages, so the size is capped. */
function sizeFeature({ size }: CandidateSet): number {
  return Math.min(Math.log1p(size), 7) / 4;
}
