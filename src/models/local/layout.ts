/** The files of a model, as the hub and sentence-transformers lay them out. */
export const SETTINGS_FILES = {
  config: "config.json",
  tokenizer: "tokenizer.json",
  tokenizerConfig: "tokenizer_config.json",
  modules: "modules.json",
  pooling: "1_Pooling/config.json",
  sentenceConfig: "sentence_bert_config.json",
  prompts: "config_sentence_transformers.json",
} as const;

export const SAFETENSORS = "model.safetensors";

/** Fastest first: safetensors are turned into an int8 graph, which beats a float one. */
export const WEIGHTS_FILES = [
  "onnx/model_quantized.onnx",
  "model_quantized.onnx",
  SAFETENSORS,
  "onnx/model.onnx",
  "model.onnx",
];

/** The part of config.json that is read here. */
export interface ModelConfig {
  _name_or_path?: string;
  model_type?: string;
  id2label?: Record<string, string>;
  hidden_act?: string;
  position_embedding_type?: string;
  position_biased_input?: boolean;
  position_buckets?: number;
  pos_att_type?: string | string[];
  share_att_key?: boolean;
  norm_rel_ebd?: string;
  conv_kernel_size?: number;
  hidden_size: number;
  layer_norm_eps: number;
  max_position_embeddings?: number;
  num_attention_heads: number;
  num_hidden_layers: number;
}

/** Throws when none of the model's files can be run. */
export function chooseWeights(config: ModelConfig, has: (file: string) => boolean): string {
  const file = WEIGHTS_FILES.find(
    (file) => has(file) && (file !== SAFETENSORS || isPlainBert(config) || isDebertaV3(config)),
  );
  if (!file)
    throw new Error(`it has neither onnx/model.onnx nor a BERT or DeBERTa-v3 model in ${SAFETENSORS}`);
  return file;
}

function isPlainBert({ model_type, hidden_act, position_embedding_type = "absolute" }: ModelConfig): boolean {
  return model_type === "bert" && hidden_act === "gelu" && position_embedding_type === "absolute";
}

/** DeBERTa-v3 declares the model type of version 2, and is recognised by these settings. */
export function isDebertaV3(config: ModelConfig): boolean {
  return (
    config.model_type === "deberta-v2" &&
    config.hidden_act === "gelu" &&
    config.position_biased_input === false &&
    config.share_att_key === true &&
    config.norm_rel_ebd === "layer_norm" &&
    ["c2p", "p2c"].every((kind) => config.pos_att_type?.includes(kind)) &&
    !config.conv_kernel_size
  );
}
