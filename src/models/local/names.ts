export const DEFAULT_EMBEDDER = "Xenova/all-MiniLM-L6-v2";
/** What a scope that is mostly not in English gets, unless the user has chosen an embedder. */
export const MULTILINGUAL_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
export const MULTILINGUAL_MEGABYTES = 480;
export const DEFAULT_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2";
export const DEFAULT_ENTAILER = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli";

/** A change of weights on the hub must not change what two installs of one release compute. */
const PINNED_REVISIONS = new Map([
  [DEFAULT_EMBEDDER, "751bff37182d3f1213fa05d7196b954e230abad9"],
  [MULTILINGUAL_EMBEDDER, "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"],
  [DEFAULT_RERANKER, "233902d25c440f23af6f7d6e94d2946bac0bee0a"],
  [DEFAULT_ENTAILER, "6f5cf0a2b59cabb106aca4c287eed12e357e90eb"],
]);

export function revisionOf(name: string): string {
  return PINNED_REVISIONS.get(name) ?? "main";
}

export function isHubName(model: string): boolean {
  return /^\w[\w.-]*\/\w[\w.-]*$/.test(model);
}
