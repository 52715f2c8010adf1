import { localTimestamp } from "../../../core/time.ts";
import { search } from "../../../memory/search.ts";
import { type OpenScratch, stock } from "../scratch.ts";
import { type Encyclopedia, PAGES_FOUND, type PageLookup } from "./encyclopedia.ts";

const SCOPE = "pages";

/** Pages by title, searched by keywords, so that the same query always finds the same. */
export function localCorpus(pages: Map<string, string>, openScratch: OpenScratch): Encyclopedia {
  const titles = new Map([...pages.keys()].map((title) => [title.toLowerCase(), title]));
  const now = localTimestamp(Date.now());
  let indexing: ReturnType<OpenScratch> | undefined;

  async function index(): ReturnType<OpenScratch> {
    const scratch = await openScratch("fast");
    const drafts = [...pages].map(([title, text]) => ({
      text: `${title}\n${text}`,
      metadata: { title },
      at: now,
    }));
    await stock(scratch, SCOPE, drafts);
    return scratch;
  }

  async function closest(query: string): Promise<string[]> {
    indexing ??= index();
    const request = {
      query,
      limit: PAGES_FOUND,
      budget: Infinity,
      effort: "fast",
      now,
      explain: false,
    } as const;
    const { items } = await search(await indexing, [SCOPE], { now: Date.parse(now) }, request);
    return [...new Set(items.map(({ metadata }) => String(metadata.title)))];
  }

  return async (query): Promise<PageLookup> => {
    const exact = titles.get(query.toLowerCase());
    const [title, ...others] = exact ? [exact] : await closest(query);
    return { page: title === undefined ? undefined : { title, text: pages.get(title) ?? "" }, others };
  };
}
