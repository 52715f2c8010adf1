import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { EmbedOptions } from "../embedder.ts";
import { chooseWeights, type ModelConfig, SETTINGS_FILES } from "./layout.ts";
import type { ModelSource } from "./source.ts";

/** Caps a text's length, because attention is quadratic and a query must wait for the running text. */
const MOST_TOKENS = 512;

export type Pooling = "mean" | "first";
type Prefixes = Record<EmbedOptions["purpose"], string>;

/** How to run a model, according to the files in its folder. */
export interface Settings {
  config: ModelConfig;
  weightsPath: string;
  tokenizer: object;
  tokenizerConfig: object;
  maxTokens: number;
  pooling: Pooling;
  prefixes: Prefixes;
}

export function readSettings({ name, folder }: ModelSource): Settings {
  const has = (file: string): boolean => existsSync(join(folder, file));
  const optional = <Content>(file: string): Content | undefined =>
    has(file) ? JSON.parse(readFileSync(join(folder, file), "utf8")) : undefined;
  const required = <Content>(file: string): Content => {
    const content = optional<Content>(file);
    if (!content)
      throw new Error(`${join(folder, file)} is missing. Give a model's folder, or a name like owner/model.`);
    return content;
  };

  const config = required<ModelConfig>(SETTINGS_FILES.config);
  const tokenizerConfig = optional<{ model_max_length?: number }>(SETTINGS_FILES.tokenizerConfig) ?? {};
  const limits = [
    optional<{ max_seq_length?: number }>(SETTINGS_FILES.sentenceConfig)?.max_seq_length,
    tokenizerConfig.model_max_length,
    config.max_position_embeddings,
  ];
  refuseExtraLayers(optional(SETTINGS_FILES.modules));
  return {
    config,
    weightsPath: join(folder, chooseWeights(config, has)),
    tokenizer: required(SETTINGS_FILES.tokenizer),
    tokenizerConfig,
    maxTokens: Math.min(MOST_TOKENS, ...limits.map((limit) => limit ?? MOST_TOKENS)),
    pooling: choosePooling(optional(SETTINGS_FILES.pooling)),
    prefixes: choosePrefixes(name, optional(SETTINGS_FILES.prompts)),
  };
}

/** Leaving a layer out would give vectors that look fine and rank badly. */
function refuseExtraLayers(modules: { type: string }[] = []): void {
  const extra = modules.find(({ type }) => !/\.(Transformer|Pooling|Normalize)$/.test(type));
  if (extra) throw new Error(`its layer ${extra.type} is not supported`);
}

function choosePooling(modes?: {
  pooling_mode_mean_tokens?: boolean;
  pooling_mode_cls_token?: boolean;
}): Pooling {
  if (!modes || modes.pooling_mode_mean_tokens) return "mean";
  if (modes.pooling_mode_cls_token) return "first";
  throw new Error("only mean and CLS pooling are supported");
}

/** The E5 family needs prefixes, but says so only in its model cards. */
function choosePrefixes(name: string, { prompts = {} }: { prompts?: Record<string, string> } = {}): Prefixes {
  const isE5 = /\be5-(small|base|large)\b/i.test(basename(name));
  return {
    query: prompts.query || (isE5 ? "query: " : ""),
    passage: prompts.document || prompts.passage || (isE5 ? "passage: " : ""),
  };
}
