/** An embedder that a provider serves, named PROVIDER:NAME. */
import * as z from "zod/mini";
import { BethinkError } from "../core/errors.ts";
import { authorisation, COMPATIBLE, type Endpoint, type HostedName } from "./chat/providers.ts";
import { ModelError } from "./chat/types.ts";
import type { Embedder, EmbedOptions } from "./embedder.ts";
import { postJson } from "./post-json.ts";
import { circuitBreaker, withRetries } from "./retries.ts";

/** OpenAI takes 8,192 tokens in a text, and a token is at least a byte. */
const TEXT_BYTES = 8_000;
/** A text that is refused for its length is halved, but not to fewer bytes than this. */
const SHORTEST_BYTES = 100;
/** Someone is waiting for a query, and keywords can answer it. So it gets a shorter try, and only prompt retries. */
const QUERY_MS = { timeout: 20_000, retries: 5_000 };
const COOLDOWN_MS = 10_000;
/** How servers say that a request holds too many texts or tokens. */
const TOO_LARGE = /batch|too (many|large|long)|tokens? per request|max(imum)? .*tokens|less than \d+ tokens/i;

type Purpose = EmbedOptions["purpose"];

interface Protocol {
  /** The most texts in one request. */
  texts: number;
  request(
    model: string,
    texts: string[],
    purpose: Purpose,
    dimensions?: number,
  ): { path: string; body: object };
  reply: z.ZodMiniType<number[][]>;
}

const numbers = z.array(z.number());

const OPENAI: Protocol = {
  texts: 256,
  request: (model, input, _purpose, dimensions) => ({
    path: "/embeddings",
    body: { model, input, dimensions, encoding_format: "float" },
  }),
  reply: z.pipe(
    z.object({ data: z.array(z.object({ index: z._default(z.number(), 0), embedding: numbers })) }),
    z.transform(({ data }) => data.sort((a, b) => a.index - b.index).map(({ embedding }) => embedding)),
  ),
};

const GOOGLE: Protocol = {
  texts: 100,
  request(name, texts, purpose, outputDimensionality) {
    const model = `models/${name.replace(/^models\//, "")}`;
    const taskType = purpose === "query" ? "RETRIEVAL_QUERY" : "RETRIEVAL_DOCUMENT";
    const requests = texts.map((text) => ({
      model,
      content: { parts: [{ text }] },
      taskType,
      outputDimensionality,
    }));
    return { path: `/${model}:batchEmbedContents`, body: { requests } };
  },
  reply: z.pipe(
    z.object({ embeddings: z.array(z.object({ values: numbers })) }),
    z.transform(({ embeddings }) => embeddings.map(({ values }) => values)),
  ),
};

const PROTOCOLS: Record<string, Protocol> = {
  openai: OPENAI,
  google: GOOGLE,
  ollama: { ...OPENAI, texts: 32 },
  [COMPATIBLE]: { ...OPENAI, texts: 32 },
};

export interface HostedOptions extends HostedName {
  endpoint: Endpoint;
  /** Asks for shorter vectors than the model's own. */
  dimensions?: number;
  timeoutMs: number;
  /** Keeps the provider's own words out of messages, since they may reveal an operator's account to tenants. */
  hidesDetails?: boolean;
  /** Ends the calls that are under way. */
  signal: AbortSignal;
}

/** Returns a function that gives the embedder. The first success costs one short call, which shows the dimensions. */
export function hostedEmbedder(options: HostedOptions): () => Promise<Embedder> {
  const { provider, name, dimensions: asked } = options;
  const id = `${provider}:${name}`;
  const inBatches = batching(PROTOCOLS[provider].texts, requester(id, options));
  // Workflows take a `ModelError` for a chat model's, so an embedder fails as a local one does.
  const embed: Embedder["embed"] = (...given) =>
    inBatches(...given).catch((cause) => {
      if (!(cause instanceof ModelError)) throw cause;
      const brief = `${id} failed (${cause.failure}). \`bethink doctor\` says why.`;
      throw new BethinkError("unavailable", `The embedder ${options.hidesDetails ? brief : cause.message}`, {
        cause,
      });
    });

  async function load(): Promise<Embedder> {
    const [{ length: dimensions }] = await embed(["ready"], { purpose: "query" });
    if (asked === undefined || asked === dimensions) return { id, dimensions, embed };
    throw new BethinkError(
      "invalid",
      `${id} gives ${dimensions} dimensions, where "embedderDimensions" is ${asked}.`,
    );
  }
  let loading: Promise<Embedder> | undefined;
  return () => {
    loading ??= load().catch((error) => {
      loading = undefined;
      throw error;
    });
    return loading;
  };
}

type Requester = (texts: string[], purpose: Purpose) => Promise<Float32Array[]>;

/** Makes one request, with retries. After an outage, calls fail at once for a while, so that writes are not held up. */
function requester(
  id: string,
  { provider, name, endpoint, dimensions, timeoutMs, signal }: HostedOptions,
): Requester {
  const protocol = PROTOCOLS[provider];
  const headers = authorisation(provider, endpoint);
  const unlessDown = circuitBreaker(1, COOLDOWN_MS);
  return (texts, purpose) => {
    const { path, body } = protocol.request(name, texts, purpose, dimensions);
    const start = Date.now();
    const hurry = purpose === "query" && {
      timeoutMs: Math.min(timeoutMs, QUERY_MS.timeout),
      mayRetry: (pause: number) => Date.now() + pause - start <= QUERY_MS.retries,
    };
    async function attempt(either: AbortSignal): Promise<Float32Array[]> {
      const response = await postJson(endpoint.baseURL + path, body, { headers, signal: either });
      const { data } = protocol.reply.safeParse(await response.json());
      if (data?.length !== texts.length) throw new Error("Its reply does not hold one vector for each text.");
      return data.map((vector) => Float32Array.from(vector));
    }
    return unlessDown(() =>
      withRetries({ name: id, key: endpoint.apiKey, timeoutMs, signal, ...hurry }, attempt),
    );
  };
}

/**
 * Sends texts in batches. Limits differ by server and model, so a batch that is refused for its size is halved,
 * and so is a single text. The vector of such a text stands for its start, as a local model's does.
 */
function batching(most: number, request: Requester): Embedder["embed"] {
  let size = most;

  async function embedAll(texts: string[], purpose: Purpose, atOnce: number): Promise<Float32Array[]> {
    const vectors: Float32Array[] = [];
    while (vectors.length < texts.length) {
      const batch = texts.slice(vectors.length, vectors.length + Math.min(atOnce, size));
      vectors.push(...(await embedBatch(batch, purpose)));
    }
    return vectors;
  }

  async function embedBatch(texts: string[], purpose: Purpose): Promise<Float32Array[]> {
    try {
      return await request(texts, purpose);
    } catch (error) {
      if (!isTooLarge(error)) throw error;
      if (texts.length > 1) {
        const half = Math.ceil(texts.length / 2);
        if (/batch size/i.test(error.message) && !/tokens/i.test(error.message)) size = half;
        return embedAll(texts, purpose, half);
      }
      const half = Buffer.byteLength(texts[0]) / 2;
      if (half < SHORTEST_BYTES) throw error;
      return embedBatch([clip(texts[0], half)], purpose);
    }
  }

  return (texts, { purpose } = { purpose: "passage" }) =>
    // Providers refuse an empty text.
    embedAll(
      texts.map((text) => clip(text, TEXT_BYTES).trim() || "-"),
      purpose,
      most,
    );
}

function isTooLarge(error: unknown): error is ModelError {
  if (!(error instanceof ModelError)) return false;
  return error.failure === "overflow" || (error.failure === "refused" && TOO_LARGE.test(error.message));
}

/** The longest start of a text that fits in so many bytes of UTF-8. */
function clip(text: string, bytes: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(Math.floor(bytes))).read);
}
