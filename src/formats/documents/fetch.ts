import { promises as dns, type LookupAddress } from "node:dns";
import { isIP, type LookupFunction } from "node:net";
import { unescape as decodePath } from "node:querystring";
import type { Response } from "undici";
import { BethinkError, type ErrorCode, messageOf } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";

export interface FetchOptions {
  /** Reach loopback and private networks too: from any host, or only from the host names listed. */
  allowPrivate?: boolean | string[];
  /** Gives a host's addresses, in place of the system's resolver. */
  lookup?: (hostname: string) => Promise<LookupAddress[]>;
  signal?: AbortSignal;
}

export interface Fetched {
  bytes: Uint8Array;
  /** The last part of the path, or the host. It never holds a folder. */
  name: string;
  mediaType: string | undefined;
  /** Where the redirects ended. */
  url: string;
}

const REDIRECTS = [301, 302, 303, 307, 308];
const HEADERS = { "user-agent": "bethink", accept: "text/html, text/markdown, application/pdf, */*;q=0.8" };

/** Downloads a document from the public internet, within the limits on size, time and redirects. */
export async function fetchDocument(address: string, options: FetchOptions = {}): Promise<Fetched> {
  let url = webUrl(address);
  const { Agent, fetch } = await import("undici");
  const deadline = AbortSignal.timeout(LIMITS.fetchSeconds * 1000);
  const signal = AbortSignal.any(options.signal ? [deadline, options.signal] : [deadline]);
  const dispatcher = new Agent({ connect: { lookup: guardedLookup(options) } });
  try {
    for (let redirects = 0; redirects <= LIMITS.redirects; redirects++) {
      // A socket does not call `lookup` for a literal IP address, so such an address is checked here.
      const host = url.hostname.replace(/^\[|\]$/g, "");
      if (isIP(host)) await refusePrivate(host, [host], options);

      const response = await fetch(url, { dispatcher, signal, redirect: "manual", headers: HEADERS });
      const location = response.headers.get("location");
      if (!REDIRECTS.includes(response.status) || !location) return await download(response, url);
      await response.body?.cancel();
      url = webUrl(location, url);
    }
    throw new BethinkError("invalid", `It redirects more than ${LIMITS.redirects} times.`);
  } catch (error) {
    options.signal?.throwIfAborted();
    throw toFetchError(
      address,
      deadline.aborted ? `It took more than ${LIMITS.fetchSeconds} seconds.` : error,
    );
  } finally {
    await dispatcher.destroy();
  }
}

function webUrl(address: string, base?: URL): URL {
  const url = URL.parse(address, base?.href);
  if (!url || !["http:", "https:"].includes(url.protocol))
    throw new BethinkError("invalid", `${address} is not an http or https URL.`);
  if (url.username || url.password)
    throw new BethinkError(
      "invalid",
      `The URL for ${url.host} holds a login. Download the file, and add that.`,
    );
  return url;
}

/** The socket connects to the very addresses that were checked, so DNS cannot change in between. */
function guardedLookup(options: FetchOptions): LookupFunction {
  const { lookup = (hostname) => dns.lookup(hostname, { all: true }) } = options;
  async function resolve(hostname: string): Promise<LookupAddress[]> {
    const found = await lookup(hostname);
    if (found.length === 0) throw new Error(`${hostname} has no address.`);
    const addresses = found.map(({ address }) => address);
    await refusePrivate(hostname, addresses, options);
    return found;
  }
  return (hostname, { all }, done) =>
    resolve(hostname).then(
      (found) => (all ? done(null, found) : done(null, found[0].address, found[0].family)),
      (error) => done(error, []),
    );
}

async function refusePrivate(
  host: string,
  addresses: string[],
  { allowPrivate }: FetchOptions,
): Promise<void> {
  if (Array.isArray(allowPrivate) ? allowPrivate.includes(host) : allowPrivate) return;
  const { isPublicAddress } = await import("./addresses.ts");
  if (!addresses.every(isPublicAddress)) throw new BethinkError("forbidden", `${host} is a private address.`);
}

async function download(response: Response, url: URL): Promise<Fetched> {
  const { status, statusText, headers, body } = response;
  if (!response.ok)
    throw new BethinkError(errorCodeForStatus(status), `The server answered ${status} ${statusText}.`);
  refuseOversize(Number(headers.get("content-length")));
  const chunks: Uint8Array[] = [];
  let size = 0;
  // The size is counted after decompression.
  for await (const chunk of body ?? []) {
    size += chunk.length;
    refuseOversize(size);
    chunks.push(chunk);
  }
  const mediaType = headers.get("content-type") ?? undefined;
  return {
    bytes: Buffer.concat(chunks),
    name: chooseFileName(url, headers.get("content-disposition")),
    mediaType,
    url: url.href,
  };
}

function refuseOversize(bytes: number): void {
  if (bytes > LIMITS.documentMegabytes * 2 ** 20)
    throw new BethinkError("invalid", `It is larger than ${LIMITS.documentMegabytes} MB.`);
}

function errorCodeForStatus(status: number): ErrorCode {
  if (status === 404 || status === 410) return "not_found";
  return status === 408 || status === 429 || status >= 500 ? "unavailable" : "invalid";
}

function chooseFileName(url: URL, disposition: string | null): string {
  const offered = /filename\*?=(?:utf-8''|")?([^";]+)/i.exec(disposition ?? "")?.[1];
  const parts = decodePath(offered ?? url.pathname).split(/[/\\\p{Cc}]/u);
  return parts.findLast((part) => /[^.\s]/.test(part)) ?? url.hostname;
}

function toFetchError(address: string, error: unknown): BethinkError {
  // Fetch reports every failure as a TypeError, with the reason as its cause.
  const cause = error instanceof TypeError && error.cause ? error.cause : error;
  const reason = cause instanceof AggregateError ? cause.errors[0] : cause;
  const code = cause instanceof BethinkError ? cause.code : "unavailable";
  return new BethinkError(code, `Cannot fetch ${address}. ${messageOf(reason)}`, { cause });
}
