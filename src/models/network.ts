/** How requests to outside services leave the machine: directly, or through the proxy that the environment names. */
import ipaddr from "ipaddr.js";
import { Dispatcher, fetch, getGlobalDispatcher, ProxyAgent, type RequestInit } from "undici";
import { BethinkError } from "../core/errors.ts";

/**
 * Routes each request, and each redirect, by `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`. Undici's own agent for this
 * prints a warning, sends loopback through the proxy, and reads neither domains nor ranges in `NO_PROXY` as curl does.
 */
class ProxyRouter extends Dispatcher {
  readonly #agents = new Map<string, ProxyAgent>();
  readonly #overrides: Partial<Dispatcher.DispatchOptions>;

  constructor(overrides: Partial<Dispatcher.DispatchOptions> = {}) {
    super();
    this.#overrides = overrides;
  }

  override dispatch(options: Dispatcher.DispatchOptions, handler: Dispatcher.DispatchHandlers): boolean {
    const proxy = findProxy(new URL(String(options.origin)));
    const agent = proxy === undefined ? getGlobalDispatcher() : this.#agentFor(proxy);
    return agent.dispatch({ ...options, ...this.#overrides }, handler);
  }

  #agentFor(uri: string): ProxyAgent {
    // Most proxies tunnel only to port 443, so a plain request is handed to the proxy whole.
    const agent = this.#agents.get(uri) ?? new ProxyAgent({ uri, proxyTunnel: false });
    this.#agents.set(uri, agent);
    return agent;
  }
}

export const proxyRouter: Dispatcher = new ProxyRouter();

const untimedRouter = new ProxyRouter({ headersTimeout: 0, bodyTimeout: 0 });

/** `fetch` through the proxy, and without its own limit of 300 seconds. The caller's signal must end the wait. */
export const untimedFetch = ((url: string, init?: RequestInit) =>
  fetch(url, { ...init, dispatcher: untimedRouter })) as unknown as typeof globalThis.fetch;

/** The URL of the proxy for a request, if it should have one. */
export function findProxy(url: URL): string | undefined {
  const variable = url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  const given = readVariable(variable);
  if (given === "" || isExempt(url)) return undefined;
  const proxy = URL.parse(given.includes("://") ? given : `http://${given}`);
  if (proxy && /^https?:$/.test(proxy.protocol)) return proxy.href;
  // The value is not quoted, because it may hold a password.
  throw new BethinkError("invalid", `${variable} must be an http:// or https:// URL.`);
}

function readVariable(name: string): string {
  return (process.env[name.toLowerCase()] || process.env[name] || "").trim();
}

/** To a proxy, this machine's own addresses would mean the proxy's machine. */
const THIS_MACHINE = ["localhost", "127.0.0.0/8", "::1", "0.0.0.0"];

function isExempt({ hostname, port, protocol }: URL): boolean {
  const host = withoutBrackets(hostname);
  const entries =
    readVariable("NO_PROXY")
      .toLowerCase()
      .match(/[^,\s]+/g) ?? [];
  const portSuffix = `:${port || (protocol === "https:" ? 443 : 80)}`;
  return [...THIS_MACHINE, ...entries].some((entry) =>
    covers(withoutBrackets(entry.endsWith(portSuffix) ? entry.slice(0, -portSuffix.length) : entry), host),
  );
}

/** Whether an entry of `NO_PROXY` is the host, a domain above it, or a range of addresses that holds it. */
function covers(entry: string, host: string): boolean {
  if (entry === "*" || entry === host) return true;
  if (!ipaddr.isValid(host)) return `.${host}`.endsWith(`.${entry.replace(/^\*?\./, "")}`);
  if (!ipaddr.isValidCIDR(entry)) return false;
  const [address, range] = [ipaddr.parse(host), ipaddr.parseCIDR(entry)];
  return address.kind() === range[0].kind() && address.match(range);
}

function withoutBrackets(host: string): string {
  return host.replace(/^\[|\]$/g, "");
}
