/** Makes the client for a model of each provider. Each provider's code is loaded only when it is used. */
import { APICallError } from "@ai-sdk/provider";
import { classify } from "../failures.ts";
import type { LiveModel } from "./live.ts";
import { COMPATIBLE, type Endpoint, endpointOf, isHeadless, splitModel } from "./providers.ts";
import { sdkClient } from "./sdk.ts";
import type { Generate } from "./types.ts";

/** What servers say of a `response_format` that they lack. Some name the field, and some only blame a parameter. */
const NO_SCHEMAS = /response.?format|schema|structured.output|grammar|guided|param|unsupported|参数/i;

/** Resolves to the model's client, and to the key that error messages must not show. */
export async function connect(
  model: string,
  baseUrl: string | undefined,
): Promise<Pick<LiveModel, "generate" | "key">> {
  const { provider, name } = splitModel(model);
  if (isHeadless(provider)) {
    const { connectHeadless } = await import("./headless/index.ts");
    return { generate: connectHeadless(provider, name) };
  }
  const endpoint = endpointOf(model, baseUrl);
  return { generate: await connectServer(provider, name, endpoint), key: endpoint.apiKey };
}

async function connectServer(provider: string, name: string, endpoint: Endpoint): Promise<Generate> {
  const settings = { ...endpoint, fetch: (await import("../network.ts")).untimedFetch };
  switch (provider) {
    case "anthropic":
      return sdkClient((await import("@ai-sdk/anthropic")).createAnthropic(settings)(name));
    case "openai": {
      const openai = (await import("@ai-sdk/openai")).createOpenAI(settings);
      return withFallback(sdkClient(openai.responses(name)), sdkClient(openai.chat(name)), lacksEndpoint);
    }
    case "google":
      return sdkClient((await import("@ai-sdk/google")).createGoogleGenerativeAI(settings)(name));
    case "ollama":
      return (await import("./ollama.ts")).ollamaClient(name, endpoint);
    default: {
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
      const abilities = { includeUsage: true, supportsStructuredOutputs: true };
      const server = createOpenAICompatible({ name: COMPATIBLE, ...settings, ...abilities });
      return withOptionalSchema(sdkClient(server(name)));
    }
  }
}

/** Repeats a call with `fallback` if the server lacks what `preferred` needs. Once that works, only it is used. */
function withFallback(
  preferred: Generate,
  fallback: Generate,
  isLacking: (error: unknown) => boolean,
): Generate {
  let current = preferred;
  return async (...call) => {
    if (current === fallback) return fallback(...call);
    try {
      return await preferred(...call);
    } catch (error) {
      if (!isLacking(error)) throw error;
      const generation = await fallback(...call);
      current = fallback;
      return generation;
    }
  };
}

/** Some gateways in front of OpenAI serve only Chat Completions. */
function lacksEndpoint(error: unknown): boolean {
  if (!APICallError.isInstance(error) || ![404, 405, 501].includes(error.statusCode ?? 0)) return false;
  return !error.responseBody?.includes("model_not_found");
}

/**
 * Small local models need their output constrained to the schema, but some servers refuse to do that. Such a
 * server is asked without the schema, which the prompt holds too.
 */
function withOptionalSchema(generate: Generate): Generate {
  const unconstrained: Generate = (request, ...rest) => generate({ ...request, schema: undefined }, ...rest);
  const constrained = withFallback(generate, unconstrained, refusesSchema);
  return (request, ...rest) => (request.schema ? constrained : generate)(request, ...rest);
}

function refusesSchema(error: unknown): boolean {
  if (!APICallError.isInstance(error) || ![400, 404, 422, 500, 501].includes(error.statusCode ?? 0))
    return false;
  const { message, isAboutRequest } = classify(error, { name: "" });
  return !isAboutRequest && NO_SCHEMAS.test(message);
}
