import { APICallError } from "@ai-sdk/provider";
import { untimedFetch } from "./network.ts";

/** Posts to a model's server. For any status but success it throws as the AI SDK does, so both are classified alike. */
export async function postJson(
  url: string,
  body: object,
  { headers, signal }: { headers?: Record<string, string>; signal: AbortSignal },
): Promise<Response> {
  const response = await untimedFetch(url, {
    method: "POST",
    headers: { ...headers, "content-type": "application/json" },
    body: JSON.stringify(body),
    signal,
  });
  if (response.ok) return response;
  const responseBody = await response.text();
  throw new APICallError({
    message: responseBody || response.statusText,
    url,
    requestBodyValues: body,
    statusCode: response.status,
    responseHeaders: Object.fromEntries(response.headers),
    responseBody,
  });
}
