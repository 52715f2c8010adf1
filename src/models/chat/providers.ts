import { BethinkError } from "../../core/errors.ts";

/** Any model object of the AI SDK, from its version 5 on. */
export interface SdkModel {
  readonly provider: string;
  readonly modelId: string;
  doGenerate(options: never): PromiseLike<unknown>;
  doStream(options: never): PromiseLike<unknown>;
}

/** Where a model is served, and the key to it. */
export interface Endpoint {
  baseURL: string;
  apiKey: string | undefined;
}

interface Provider {
  baseUrl?: string;
  keyVariable?: string;
  needsKey?: true;
  /** The headers that carry the key. */
  authorise(key: string): Record<string, string>;
}

export const COMPATIBLE = "openai-compatible";
export const BATCH = "batch";
/** The providers that are a coding client on the user's machine. They have no endpoint and no key. */
const HEADLESS = ["claude-code", "codex", "gemini-cli"] as const;

export type HeadlessProvider = (typeof HEADLESS)[number];

const bearer = (key: string): Record<string, string> => ({ authorization: `Bearer ${key}` });

const PROVIDERS: Record<string, Provider> = {
  anthropic: {
    baseUrl: "https://api.anthropic.com/v1",
    keyVariable: "ANTHROPIC_API_KEY",
    needsKey: true,
    authorise: (key) => ({ "x-api-key": key, "anthropic-version": "2023-06-01" }),
  },
  openai: {
    baseUrl: "https://api.openai.com/v1",
    keyVariable: "OPENAI_API_KEY",
    needsKey: true,
    authorise: bearer,
  },
  google: {
    baseUrl: "https://generativelanguage.googleapis.com/v1beta",
    keyVariable: "GOOGLE_GENERATIVE_AI_API_KEY",
    needsKey: true,
    authorise: (key) => ({ "x-goog-api-key": key }),
  },
  ollama: { baseUrl: "http://127.0.0.1:11434/v1", authorise: bearer },
  [COMPATIBLE]: { keyVariable: "OPENAI_COMPATIBLE_API_KEY", authorise: bearer },
};

/** The two halves of PROVIDER/NAME. The name may hold more slashes. */
export function splitModel(model: string): { provider: string; name: string } {
  const [, provider = "", name = ""] = /^([^/]*)\/(.+)$/.exec(model) ?? [];
  const known = [...Object.keys(PROVIDERS), ...HEADLESS, BATCH];
  if (known.includes(provider)) return { provider, name };
  throw new BethinkError(
    "invalid",
    `A chat model is PROVIDER/NAME, where PROVIDER is one of ${known.join(", ")}. ${JSON.stringify(model)} is not.`,
  );
}

export function isHeadless(provider: string): provider is HeadlessProvider {
  return HEADLESS.some((name) => name === provider);
}

export interface HostedName {
  provider: string;
  name: string;
}

/** The two halves of an embedder's name if it is PROVIDER:NAME. With a slash, it is a Hugging Face name or a folder. */
export function splitEmbedder(embedder: string): HostedName | undefined {
  const [, provider, name] = /^(openai|google|ollama|openai-compatible):(.+)$/.exec(embedder) ?? [];
  return provider === undefined ? undefined : { provider, name };
}

/** Finds where a chat model or an embedder is served. `model` is its whole name. */
export function endpointOf(model: string, baseUrl: string | undefined): Endpoint {
  const embedder = splitEmbedder(model);
  const { provider } = embedder ?? splitModel(model);
  const { keyVariable, needsKey, baseUrl: usual } = PROVIDERS[provider];
  const given = (baseUrl ?? usual)?.replace(/\/+$/, "");
  const apiKey = (keyVariable && process.env[keyVariable]?.trim()) || undefined;
  if (!given) {
    const option = embedder ? 'the "embedderBaseUrl" setting' : "--base-url";
    throw new BethinkError(
      "invalid",
      `${model} needs a base URL, such as http://127.0.0.1:8080/v1, in ${option}.`,
    );
  }
  if (needsKey && !apiKey) throw new BethinkError("invalid", `${model} needs a key in ${keyVariable}.`);
  // Ollama's address is written both with and without the path of its API for OpenAI's clients.
  return { baseURL: provider === "ollama" ? given.replace(/(\/v1|\/api)?$/, "/v1") : given, apiKey };
}

export function authorisation(provider: string, { apiKey }: Endpoint): Record<string, string> {
  return apiKey ? PROVIDERS[provider].authorise(apiKey) : {};
}

/** Asks the server for its list of models, which costs nothing. */
export async function probe(model: string, endpoint: Endpoint, signal: AbortSignal): Promise<Response> {
  const { untimedFetch } = await import("../network.ts");
  const headers = authorisation(splitModel(model).provider, endpoint);
  return untimedFetch(`${endpoint.baseURL}/models`, { headers, signal, redirect: "error" });
}

export function withoutKey(text: string, key: string | undefined): string {
  return key ? text.replaceAll(key, "[key]") : text;
}
