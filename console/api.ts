/** The server's operations. Only their types come from its code. */
import { useCallback, useEffect, useState } from "preact/hooks";
import type { forget } from "../src/app/forgetting/operations.ts";
import type * as runs from "../src/app/runs/operations.ts";
import type * as access from "../src/features/keys/operations.ts";
import type * as learn from "../src/features/learn/operations/index.ts";
import type * as read from "../src/features/memories/operations/read.ts";
import type * as write from "../src/features/memories/operations/write.ts";
import type * as wiki from "../src/features/wiki/operations/index.ts";
import type { InputOf, ResultOf } from "../src/operations/operation.ts";

interface Operations {
  whoami: typeof access.whoami;
  scopes: typeof access.listScopes;
  recall: typeof read.recall;
  list: typeof read.list;
  history: typeof read.history;
  remember: typeof write.remember;
  forget: typeof forget;
  "wiki-graph": typeof wiki.wikiGraph;
  "wiki-sentences": typeof wiki.wikiSentences;
  "wiki-get": typeof wiki.getWikiPage;
  "wiki-inbox": typeof wiki.wikiInbox;
  "wiki-inbox-resolve": typeof wiki.resolveInWiki;
  "wiki-held": typeof wiki.wikiHeld;
  "wiki-held-show": typeof wiki.showWikiHeld;
  "wiki-held-retry": typeof wiki.retryInWiki;
  "wiki-held-abandon": typeof wiki.abandonInWiki;
  "learn-lessons": typeof learn.listLessons;
  "learn-attempt": typeof learn.showAttempt;
  "learn-edit": typeof learn.editLesson;
  "learn-remove": typeof learn.removeLesson;
  "runs-list": typeof runs.listRuns;
  "runs-show": typeof runs.showRun;
  "runs-report": typeof runs.reportOfRun;
  "runs-cancel": typeof runs.cancelRun;
}

type Name = keyof Operations;
export type Result<Of extends Name> = ResultOf<Operations[Of]>;

const KEY = "bethink-key";
const CHANGED = "bethink-changed";

export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** With null, signs out. */
export function signIn(key: string | null): void {
  if (key === null) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, key);
  dispatchEvent(new Event(CHANGED));
}

async function call<Of extends Name>(
  name: Of,
  input: InputOf<Operations[Of]>,
  signal?: AbortSignal,
): Promise<Result<Of>> {
  const key = localStorage.getItem(KEY);
  if (!key) throw new ApiError(401, "");
  const headers = { authorization: `Bearer ${key}` };
  const response = await fetch(`v1/${name}`, {
    method: "POST",
    headers,
    body: JSON.stringify(input),
    signal,
  });
  const body = await response.json();
  if (response.status !== 200) throw new ApiError(response.status, body.error.message);
  return body;
}

/** A write, after which every query on the page is asked again. */
export function change<Of extends Name>(name: Of, input: InputOf<Operations[Of]>): Promise<Result<Of>> {
  return call(name, input).finally(() => dispatchEvent(new Event(CHANGED)));
}

export interface Query<Data> {
  data?: Data;
  error?: Error;
}

/** The last result stays until the next is in, so that nothing flickers. With no input, nothing is asked. */
export function useQuery<Of extends Name>(
  name: Of,
  input: InputOf<Operations[Of]> | undefined,
  { delay = 0, every = 0 } = {},
): Query<Result<Of>> {
  const [query, setQuery] = useState<Query<Result<Of>>>({});
  const [round, setRound] = useState(0);
  const again = useCallback(() => setRound((count) => count + 1), []);
  useEffect(() => {
    addEventListener(CHANGED, again);
    return () => removeEventListener(CHANGED, again);
  }, [again]);
  useEffect(() => {
    if (input === undefined) return setQuery({});
    const controller = new AbortController();
    const { signal } = controller;
    let timer = setTimeout(async () => {
      const settled = await call(name, input, signal).then(
        (data) => ({ data }),
        (error: Error) => ({ error }),
      );
      if (signal.aborted) return;
      setQuery(settled);
      if (every > 0) timer = setTimeout(again, every);
    }, delay);
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [name, JSON.stringify(input), round, every]);
  return query;
}
