import { RetryAgent, request } from "undici";
import * as z from "zod/mini";
import { BethinkError, messageOf } from "../../../core/errors.ts";
import { LIMITS } from "../../../core/limits.ts";
import { proxyRouter } from "../../../models/network.ts";
import { type Encyclopedia, PAGES_FOUND, type PageLookup } from "./encyclopedia.ts";

const RETRIES = 3;
/** Wikimedia refuses clients that do not say what they are. */
const HEADERS = { "user-agent": "bethink (https://www.npmjs.com/package/bethink)" };

const Pages = z.object({
  pages: z.optional(z.array(z.object({ title: z.string(), extract: z.optional(z.string()) }))),
});
const Hits = z.object({ search: z.array(z.object({ title: z.string() })) });

/** A MediaWiki site, through its Action API and the TextExtracts extension. */
export function wikipedia(api: string): Encyclopedia {
  const dispatcher = new RetryAgent(proxyRouter, { maxRetries: RETRIES, minTimeout: 250 });

  async function query<Value>(shape: z.ZodMiniType<Value>, fields: Record<string, string>): Promise<Value> {
    const parameters = new URLSearchParams({
      action: "query",
      format: "json",
      formatversion: "2",
      ...fields,
    });
    try {
      const signal = AbortSignal.timeout(LIMITS.fetchSeconds * 1000);
      const { statusCode, body } = await request(`${api}?${parameters}`, {
        dispatcher,
        headers: HEADERS,
        signal,
      });
      const text = await body.text();
      if (statusCode !== 200) throw new Error(`HTTP ${statusCode}`);
      const { query, error } = JSON.parse(text);
      if (error) throw new Error(error.info);
      return shape.parse(query);
    } catch (cause) {
      throw new BethinkError("unavailable", `Cannot search ${api}: ${messageOf(cause)}`, { cause });
    }
  }

  async function open(title: string): Promise<PageLookup["page"]> {
    const fields = { prop: "extracts", explaintext: "1", redirects: "1", titles: title.replaceAll("|", " ") };
    const [page] = (await query(Pages, fields)).pages ?? [];
    return page?.extract ? { title: page.title, text: page.extract } : undefined;
  }

  return async (asked) => {
    const words = asked.slice(0, 250).toWellFormed();
    const page = await open(words);
    if (page) return { page, others: [] };
    const { search } = await query(Hits, { list: "search", srsearch: words, srlimit: String(PAGES_FOUND) });
    const [best, ...others] = search.map(({ title }) => title);
    return { page: best === undefined ? undefined : await open(best), others };
  };
}
