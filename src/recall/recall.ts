import { messageOf } from "../core/errors.ts";
import type { Embedder, Reranker } from "../models/embedder.ts";
import { unit } from "../store/quantise.ts";
import type { SearchIndex } from "../store/search.ts";
import { buildCandidateSet, type CandidateSet } from "./candidates.ts";
import { type Choice, choose } from "./choose.ts";
import type { CalibratedEmbedder, Coefficients } from "./coefficients/index.ts";
import { render } from "./context.ts";
import { scoreOf } from "./keywords.ts";
import { runNetwork, sigmoid } from "./network.ts";
import { classify, PROMPT_MARKS, scoreWords } from "./notes/classifier.ts";
import { OUTDATES } from "./notes/link.ts";
import { followUpdates } from "./outdated.ts";
import { parseQuery, type Query, trustIn } from "./query.ts";
import type { Hit } from "./rank.ts";
import { adjust, bestFirst, explain, type Ranked, rank } from "./rank.ts";
import { needFeatures, relevanceIn } from "./relevance.ts";
import { rerankHead } from "./rerank.ts";
import { preferRestatements } from "./restatements.ts";
import { type SearchResults, search } from "./search.ts";
import type { WeightsBySetting } from "./settings.ts";
import { steer } from "./steering.ts";
import type { Effort, RecallItem, RecallRequest, Recollection } from "./types.ts";

/** How far past the limit a ranking is checked for outdated statements, as some items are passed over. */
const SPARE_DEPTH = 20;

/** Some scopes whose vectors can be compared, with their embedder if it can be used. */
export interface Source {
  index: SearchIndex;
  embedder?: Embedder;
}

export interface Rankers {
  coefficients: Coefficients;
  reranker?: Reranker;
}

type SearchRequest = Omit<RecallRequest, "budget" | "explain">;

export interface Hits {
  /** Best first. */
  hits: Hit[];
  /** The probability that the query needs anything at all of these scopes. */
  need: number;
  /** Whether the query names a time and no subject. */
  isOnlyAboutTime: boolean;
  effort: Effort;
  notices: string[];
}

/** Searches, ranks and packs. A model that is missing or fails lowers the effort, and never fails the recall. */
export async function recall(
  sources: Source[],
  request: RecallRequest,
  rankers: Rankers,
): Promise<Recollection> {
  const { hits, effort, notices } = await findHits(sources, request, rankers);
  const { chosen, current } = await choose(hits, request, sources[0].index);
  const items = chosen.map((choice) => ({
    ...itemOf({ ...choice, text: choice.memory.text.slice(choice.span.start, choice.span.end) }),
    ...(request.explain && { explanation: { signals: choice.hit.signals(), matched: choice.hit.matched() } }),
  }));
  return { items, ...render([...chosen, ...current]), effort, notices };
}

/**
 * Finds every candidate that is relevant enough. Hits from several sources are merged by relevance, because
 * the scores of different embedders are not comparable.
 */
export async function findHits(sources: Source[], request: SearchRequest, rankers: Rankers): Promise<Hits> {
  const found: Hits[] = [];
  for (const source of sources) found.push(await rankIn(source, request, rankers));
  if (found.length === 1) return found[0];
  return {
    hits: found.flatMap(({ hits }) => hits).sort((a, b) => b.relevance - a.relevance),
    need: Math.max(...found.map(({ need }) => need)),
    isOnlyAboutTime: found.some(({ isOnlyAboutTime }) => isOnlyAboutTime),
    effort:
      (["fast", "normal"] as const).find((lower) => found.some(({ effort }) => effort === lower)) ?? "deep",
    notices: [...new Set(found.flatMap(({ notices }) => notices))],
  };
}

async function rankIn(
  source: Source,
  request: SearchRequest,
  { coefficients, reranker }: Rankers,
): Promise<Hits> {
  const { index } = source;
  const query = await parseQuery(request.query, request.now, index.languages);
  const { field: candidateSet, found, notices } = await gather(source, query, request, coefficients);
  let effort: Effort = found.similarities ? "normal" : "fast";
  if (effort === "normal" && request.effort === "deep") {
    effort = await rerankCandidates(candidateSet, index, coefficients.ranking.normal, reranker, notices);
  }

  const weights = coefficients.ranking[effort];
  const ranked = rank(candidateSet, weights);
  const ownRelevance = relevanceIn(ranked, candidateSet, coefficients.relevance);
  const restated = await preferRestatements(followLeads(found.leads, ranked), query, index);
  const updated = await followUpdates(restated, candidateSet, index, request.limit + SPARE_DEPTH);
  const hits = (await steer(updated, request.steering, index)).map((each): Hit => {
    const inherited = each.updated.map(
      ({ older, probability }) => (probability >= OUTDATES ? 1 : probability) * ownRelevance(older),
    );
    return Object.assign(each, {
      relevance: Math.round(1000 * Math.max(ownRelevance(each), ...inherited)) / 1000,
      matched: () => matchedWords(each, found),
      signals: () => explain(each, candidateSet, weights),
    });
  });
  const need = sigmoid(
    runNetwork(
      coefficients.need,
      needFeatures(
        hits.map(({ relevance }) => relevance),
        candidateSet,
      ),
    )[0],
  );
  return {
    need,
    isOnlyAboutTime: candidateSet.query.isOnlyAboutTime,
    hits: hits.filter(
      ({ relevance, matched, candidate }) =>
        relevance >= (request.minRelevance ?? 0) &&
        (request.accepts?.({ words: matched(), closeness: candidate.closeness }) ?? true),
    ),
    effort,
    notices,
  };
}

/** Collects a query's candidates, with all the data that the signals need. */
export async function gather(
  { index, embedder }: Source,
  query: Query,
  request: Pick<RecallRequest, "limit" | "givesFacts">,
  coefficients: Pick<Coefficients, "words" | "calibrate">,
): Promise<{ field: CandidateSet; found: SearchResults; notices: string[] }> {
  const notices: string[] = [];
  let calibrated: CalibratedEmbedder | undefined;
  const embed = async (text: string): Promise<Float32Array | undefined> => {
    try {
      const vector = (await embedder?.embed([text], { purpose: "query" }))?.[0];
      calibrated = embedder && (await coefficients.calibrate(embedder));
      return vector && unit(vector);
    } catch (error) {
      notices.push(`Searched by keywords only. ${messageOf(error)}`);
      return undefined;
    }
  };
  const trust = trustIn(embedder, query);
  const found = await search(
    index,
    query,
    async (text) => {
      const [vector, words] = await Promise.all([embed(text), coefficients.words()]);
      const meaning = trust === 1 ? calibrated?.meaning : undefined;
      return { vector, classification: classify(scoreWords(words, text, PROMPT_MARKS), meaning, vector) };
    },
    request,
  );
  const scale = {
    trust: found.similarities ? trust : 0,
    cosines: calibrated?.cosines,
    size: index.statistics.passages,
  };
  return { field: buildCandidateSet(query, found, scale), found, notices };
}

/** Adds the reranker's scores and the name links to the candidate set. Returns the effort reached. */
async function rerankCandidates(
  candidateSet: CandidateSet,
  index: SearchIndex,
  weights: WeightsBySetting,
  reranker: Reranker | undefined,
  notices: string[],
): Promise<Effort> {
  try {
    if (!reranker) throw new Error('The reranker is set to "none".');
    Object.assign(
      candidateSet,
      await rerankHead(rank(candidateSet, weights), candidateSet.query, index, reranker),
    );
    return "deep";
  } catch (error) {
    notices.push(`Not reranked. ${messageOf(error)}`);
    return "normal";
  }
}

export function itemOf({
  memory,
  text,
  span,
  hit: { score, relevance },
  outdatedBy,
}: Pick<Choice, "memory" | "text" | "span" | "outdatedBy"> & {
  hit: Pick<Hit, "score" | "relevance">;
}): RecallItem {
  const { id, scope, ref, kind, at, speaker, thread, tags, metadata, pinned } = memory;
  return {
    ...{ id, scope, ref, kind, text, at, speaker, thread, tags, metadata, pinned, score, relevance },
    ...(text.length < memory.text.length && { span }),
    ...(outdatedBy && { outdatedBy }),
  };
}

function matchedWords({ entry }: Ranked, { matches }: SearchResults): string[] {
  return [
    ...new Set(matches.filter((match) => scoreOf(match, entry.passage) > 0).map(({ source }) => source)),
  ];
}

function followLeads(leads: Map<number, number>, ranking: Ranked[]): Ranked[] {
  if (leads.size === 0) return ranking;
  for (const ranked of ranking) {
    const lead = leads.get(ranked.entry.passage);
    if (lead) adjust(ranked, "cited by a matching fact", ranked.score + lead);
  }
  return ranking.sort(bestFirst);
}
