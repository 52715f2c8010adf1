import type { LanguageModelV3 } from "@ai-sdk/provider";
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
  /** The headers of a request for its list of models. */
  authorise(key: string): Record<string, string>;
  create(name: string, endpoint: Endpoint): Promise<LanguageModelV3>;
}

export const COMPATIBLE = "openai-compatible";
export const BATCH = "batch";

const bearer = (key: string): Record<string, string> => ({ authorization: `Bearer ${key}` });

async function createCompatible(name: string, endpoint: Endpoint): Promise<LanguageModelV3> {
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  const abilities = { includeUsage: true, supportsStructuredOutputs: true };
  return createOpenAICompatible({ name: COMPATIBLE, ...endpoint, ...abilities })(name);
}

const PROVIDERS: Record<string, Provider> = {
  anthropic: {
    baseUrl: "https://api.anthropic.com/v1",
    keyVariable: "ANTHROPIC_API_KEY",
    needsKey: true,
    authorise: (key) => ({ "x-api-key": key, "anthropic-version": "2023-06-01" }),
    create: async (name, endpoint) => (await import("@ai-sdk/anthropic")).createAnthropic(endpoint)(name),
  },
  openai: {
    baseUrl: "https://api.openai.com/v1",
    keyVariable: "OPENAI_API_KEY",
    needsKey: true,
    authorise: bearer,
    // Chat Completions, as the Responses API keeps what it is sent unless told not to.
    create: async (name, endpoint) => (await import("@ai-sdk/openai")).createOpenAI(endpoint).chat(name),
  },
  google: {
    baseUrl: "https://generativelanguage.googleapis.com/v1beta",
    keyVariable: "GOOGLE_GENERATIVE_AI_API_KEY",
    needsKey: true,
    authorise: (key) => ({ "x-goog-api-key": key }),
    create: async (name, endpoint) =>
      (await import("@ai-sdk/google")).createGoogleGenerativeAI(endpoint)(name),
  },
  ollama: { baseUrl: "http://127.0.0.1:11434/v1", authorise: bearer, create: createCompatible },
  [COMPATIBLE]: { keyVariable: "OPENAI_COMPATIBLE_API_KEY", authorise: bearer, create: createCompatible },
};

/** The two halves of PROVIDER/NAME. The name may hold more slashes. */
export function splitModel(model: string): { provider: string; name: string } {
  const [, provider = "", name = ""] = /^([^/]*)\/(.+)$/.exec(model) ?? [];
  const known = [...Object.keys(PROVIDERS), BATCH];
  if (known.includes(provider)) return { provider, name };
  throw new BethinkError(
    "invalid",
    `A chat model is PROVIDER/NAME, where PROVIDER is one of ${known.join(", ")}. ${JSON.stringify(model)} is not.`,
  );
}

export function endpointOf(model: string, baseUrl: string | undefined): Endpoint {
  const { keyVariable, needsKey, baseUrl: usual } = PROVIDERS[splitModel(model).provider];
  const baseURL = (baseUrl ?? usual)?.replace(/\/+$/, "");
  const apiKey = (keyVariable && process.env[keyVariable]?.trim()) || undefined;
  if (!baseURL) {
    throw new BethinkError(
      "invalid",
      `${model} needs a base URL, such as --base-url http://127.0.0.1:8080/v1.`,
    );
  }
  if (needsKey && !apiKey) throw new BethinkError("invalid", `${model} needs a key in ${keyVariable}.`);
  return { baseURL, apiKey };
}

export function createModel(model: string, endpoint: Endpoint): Promise<LanguageModelV3> {
  const { provider, name } = splitModel(model);
  return PROVIDERS[provider].create(name, endpoint);
}

/** Asks the server for its list of models, which costs nothing. */
export function probe(model: string, { baseURL, apiKey }: Endpoint, signal: AbortSignal): Promise<Response> {
  const headers = apiKey ? PROVIDERS[splitModel(model).provider].authorise(apiKey) : {};
  return fetch(`${baseURL}/models`, { headers, signal, redirect: "error" });
}

export function withoutKey(text: string, key: string | undefined): string {
  return key ? text.replaceAll(key, "[key]") : text;
}
