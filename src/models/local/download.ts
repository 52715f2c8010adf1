import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { HubApiError, type ListFileEntry, listFiles } from "@huggingface/hub";
import { messageOf } from "../../core/errors.ts";
import type { OnProgress } from "../../core/progress.ts";
import { findRootCause, retryAfter } from "../failures.ts";
import { untimedFetch } from "../network.ts";
import { pauseAfter } from "../retries.ts";
import { writeCacheFile } from "./cache-file.ts";
import { chooseWeights, SETTINGS_FILES } from "./layout.ts";
import { revisionOf } from "./names.ts";

/** This timeout is short because a firewall often drops packets silently, and a write may be waiting. */
const FIRST_ANSWER_MS = 8_000;
const STALL_MS = 30_000;
const BUSY_STATUSES = [429, 502, 503, 504];

export interface Download {
  name: string;
  folder: string;
  signal: AbortSignal;
  onProgress?: OnProgress;
}

interface Repository {
  repo: string;
  revision: string;
  hubUrl: string;
  fetch: typeof fetch;
}

/** Fetches a model into `folder`. The weights come last, so a folder that has them is complete. */
export async function download({ name, folder, signal, onProgress }: Download): Promise<void> {
  const hubUrl = (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
  const silence = watchSilence();
  const stopped = AbortSignal.any([signal, silence.signal]);
  const repository: Repository = {
    repo: name,
    revision: revisionOf(name),
    hubUrl,
    fetch: hubFetch(hubUrl, stopped, silence),
  };
  const save = (file: ListFileEntry, onBytes?: (done: number) => void): Promise<void> =>
    writeCacheFile(
      join(folder, file.path),
      verifiedContent(repository, file, (done) => {
        silence.allow(STALL_MS);
        onBytes?.(done);
      }),
    );

  try {
    silence.allow(FIRST_ANSWER_MS);
    const files = await listModelFiles(repository);
    silence.allow(STALL_MS);
    for (const path of Object.values(SETTINGS_FILES)) {
      const file = files.get(path);
      if (file) await save(file);
    }
    const config = JSON.parse(await readFile(join(folder, SETTINGS_FILES.config), "utf8"));
    const weights = files.get(chooseWeights(config, (path) => files.has(path))) as ListFileEntry;
    await save(weights, (done) =>
      onProgress?.({ task: `Downloading ${name}`, done, total: weights.size, unit: "bytes" }),
    );
  } catch (error) {
    const cause = stopped.aborted ? stopped.reason : error;
    const fix = "Try again later, or name a folder that holds the model.";
    throw new Error(`its download from ${hubUrl} failed (${describeFailure(cause)}). ${fix}`, { cause });
  } finally {
    silence.end();
  }
}

/**
 * Returns a `fetch` that waits out a rate limit, and sends `HF_TOKEN` to the hub's own origin. Large files are
 * redirected to other hosts, and `fetch` drops the token on the way there.
 */
function hubFetch(hubUrl: string, signal: AbortSignal, silence: SilenceWatch): typeof fetch {
  // A header refuses a line break with an error that would quote the token.
  let token = process.env.HF_TOKEN?.replace(/\s/g, "");
  return async (url, init) => {
    const isHub = new URL(String(url)).origin === new URL(hubUrl).origin;
    for (let retry = 0; ; retry++) {
      const headers = new Headers(init?.headers);
      if (token && isHub) headers.set("authorization", `Bearer ${token}`);
      const response = await untimedFetch(url, { ...init, headers: Object.fromEntries(headers), signal });
      const isBusy = BUSY_STATUSES.includes(response.status);
      let pause = isBusy ? pauseAfter(retry, retryAfter(Object.fromEntries(response.headers))) : undefined;
      // A token that has expired must not keep a public model from being downloaded.
      if (response.status === 401 && token) [token, pause] = [undefined, 0];
      if (pause === undefined) return response;
      await response.body?.cancel();
      silence.allow(pause + STALL_MS);
      await sleep(pause, undefined, { signal });
    }
  };
}

function describeFailure(error: unknown): string {
  if (error instanceof HubApiError) {
    // The hub does not tell a private model from one that does not exist.
    const hint = ": it serves no public model of that name, and a private one needs a valid HF_TOKEN";
    return `the hub answered ${error.statusCode}${[401, 403, 404].includes(error.statusCode) ? hint : ""}`;
  }
  return messageOf(findRootCause(error));
}

async function listModelFiles(repository: Repository): Promise<Map<string, ListFileEntry>> {
  const files = new Map<string, ListFileEntry>();
  for await (const file of listFiles({ ...repository, recursive: true })) files.set(file.path, file);
  for (const path of [SETTINGS_FILES.config, SETTINGS_FILES.tokenizer]) {
    if (!files.has(path)) throw new Error(`it has no ${path}`);
  }
  return files;
}

/** Throws after the last chunk when the bytes are not those that the hub listed. */
async function* verifiedContent(
  { hubUrl, repo, revision, fetch }: Repository,
  file: ListFileEntry,
  onBytes: (done: number) => void,
): AsyncGenerator<Uint8Array> {
  // The client's own downloadFile probes with a range request first, which some mirrors answer without the ETag it needs.
  const response = await fetch(`${hubUrl}/${repo}/resolve/${revision}/${file.path}`);
  if (!response.ok || !response.body) throw new Error(`the hub answered ${response.status} for ${file.path}`);
  const hash = createHash("sha256");
  let done = 0;
  for await (const chunk of response.body) {
    hash.update(chunk);
    done += chunk.length;
    onBytes(done);
    yield chunk;
  }
  const intact = done === file.size && (!file.lfs || file.lfs.oid === hash.digest("hex"));
  if (!intact) throw new Error(`${file.path} arrived damaged`);
}

/** A resettable timeout: `signal` aborts when the time given to the latest `allow` has passed. */
interface SilenceWatch {
  signal: AbortSignal;
  allow(milliseconds: number): void;
  end(): void;
}

function watchSilence(): SilenceWatch {
  const controller = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  return {
    signal: controller.signal,
    allow(milliseconds: number): void {
      clearTimeout(timer);
      timer = setTimeout(
        () => controller.abort(new Error(`no answer for ${milliseconds / 1000} seconds`)),
        milliseconds,
      );
    },
    end: (): void => clearTimeout(timer),
  };
}
