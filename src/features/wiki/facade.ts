import { type Call, type InputOf, lazy, type Operation, type ResultOf } from "../../operations/operation.ts";
import type { Watch } from "../../runs/run.ts";
import type * as operations from "./operations/index.ts";

type Operations = {
  [Name in keyof typeof operations as (typeof operations)[Name] extends Operation ? Name : never]: Extract<
    (typeof operations)[Name],
    Operation
  >;
};
type Options<Name extends keyof Operations, Given extends string = never> = Omit<
  InputOf<Operations[Name]>,
  "scope" | "vault" | Given
>;
type Result<Name extends keyof Operations> = Promise<ResultOf<Operations[Name]>>;

export type CompileOptions = Options<"compileWiki">;

/** A scope's wiki: the vault in a given folder, or else the one that was last attached to the scope. */
export class Wiki {
  readonly #call: Call;
  readonly #where: { scope: string; vault?: string };

  constructor(call: Call, where: { scope: string; vault?: string }) {
    this.#call = call;
    this.#where = where;
  }

  /** Makes the folder a vault, if it is not one, and attaches it to the scope. */
  init(options: Options<"initWiki"> = {}): Result<"initWiki"> {
    return this.#do("initWiki", options);
  }

  detach(): Result<"detachWiki"> {
    return this.#do("detachWiki");
  }

  /** Adds sources: files, folders and URLs as `places`, strings as `texts`, and remembered `threads`. */
  add(sources: Options<"addToWiki">, watch?: Watch): Result<"addToWiki"> {
    return this.#do("addToWiki", sources, watch);
  }

  /** Writes, checks and publishes the pending sources. With no chat model, the pages quote them. */
  compile(options: CompileOptions = {}, watch?: Watch): Result<"compileWiki"> {
    return this.#do("compileWiki", options, watch);
  }

  /** Estimates the calls, tokens and cost of `compile`. */
  estimate(options: CompileOptions = {}): Result<"estimateWiki"> {
    return this.#do("estimateWiki", options);
  }

  /** Fixes the minor findings that reviews have left open. */
  fix(options: Options<"fixWiki"> = {}, watch?: Watch): Result<"fixWiki"> {
    return this.#do("fixWiki", options, watch);
  }

  /** Submits a correction, which goes through the gates like any other source. */
  feedback(text: string, options: Options<"correctWiki", "text"> = {}, watch?: Watch): Result<"correctWiki"> {
    return this.#do("correctWiki", { ...options, text }, watch);
  }

  search(query: string, options: Options<"searchWiki", "query"> = {}): Result<"searchWiki"> {
    return this.#do("searchWiki", { ...options, query });
  }

  get(page: string, lines: Options<"getWikiPage", "page"> = {}): Result<"getWikiPage"> {
    return this.#do("getWikiPage", { ...lines, page });
  }

  ask(question: string, options: Options<"askWiki", "question"> = {}, watch?: Watch): Result<"askWiki"> {
    return this.#do("askWiki", { ...options, question }, watch);
  }

  /** Each sentence of a page, with the spans of the sources that it cites. */
  sentences(page: string): Result<"wikiSentences"> {
    return this.#do("wikiSentences", { page });
  }

  pages(): Result<"wikiPages"> {
    return this.#do("wikiPages");
  }

  graph(): Result<"wikiGraph"> {
    return this.#do("wikiGraph");
  }

  sources(): Result<"wikiSources"> {
    return this.#do("wikiSources");
  }

  status(): Result<"wikiStatus"> {
    return this.#do("wikiStatus");
  }

  lint(options: Options<"lintWiki"> = {}, watch?: Watch): Result<"lintWiki"> {
    return this.#do("lintWiki", options, watch);
  }

  inbox(): Result<"wikiInbox"> {
    return this.#do("wikiInbox");
  }

  resolve(id: string): Result<"resolveInWiki"> {
    return this.#do("resolveInWiki", { id });
  }

  held(): Result<"wikiHeld"> {
    return this.#do("wikiHeld");
  }

  /** A held draft's findings and diff. */
  draft(id: string): Result<"showWikiHeld"> {
    return this.#do("showWikiHeld", { id });
  }

  retry(id: string, options: Options<"retryInWiki", "id"> = {}, watch?: Watch): Result<"retryInWiki"> {
    return this.#do("retryInWiki", { ...options, id }, watch);
  }

  /** Deletes a held draft, whose sources are then pending. */
  abandon(id: string): Result<"abandonInWiki"> {
    return this.#do("abandonInWiki", { id });
  }

  pause(): Result<"pauseWiki"> {
    return this.#do("pauseWiki");
  }

  resume(): Result<"resumeWiki"> {
    return this.#do("resumeWiki");
  }

  /** Removes a source, and every sentence that only it supported. */
  remove(source: string): Result<"removeFromWiki"> {
    return this.#do("removeFromWiki", { source });
  }

  /** Rewrites git's history without what was removed from a source. */
  purge(source: string, watch?: Watch): Result<"purgeFromWiki"> {
    return this.#do("purgeFromWiki", { source }, watch);
  }

  /** Reverts the latest published batch. */
  undo(): Result<"undoInWiki"> {
    return this.#do("undoInWiki");
  }

  #do<Name extends keyof Operations>(name: Name, input: object = {}, watch?: Watch): Result<Name> {
    const operation = lazy(import("./operations/index.ts"), name) as Promise<Operation>;
    return this.#call(operation, { ...input, ...this.#where }, watch) as Result<Name>;
  }
}
