import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { HubApiError, type ListFileEntry, listFiles } from "@huggingface/hub";
import { messageOf } from "../../core/errors.ts";
import type { OnProgress } from "../../core/progress.ts";
import { writeCacheFile } from "./cache-file.ts";
import { chooseWeights, SETTINGS_FILES } from "./layout.ts";
import { revisionOf } from "./names.ts";

/** This timeout is short because a firewall often drops packets silently, and a write may be waiting. */
const FIRST_ANSWER_MS = 8_000;
const STALL_MS = 30_000;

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
    fetch: (url, init) => fetch(url, { ...init, signal: stopped }),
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

function describeFailure(error: unknown): string {
  if (error instanceof HubApiError) {
    // The hub does not tell a private model from one that does not exist.
    const hint = [401, 403, 404].includes(error.statusCode) ? ": it serves no public model of that name" : "";
    return `the hub answered ${error.statusCode}${hint}`;
  }
  // fetch says only "fetch failed", and keeps the reason in the cause.
  const cause = error instanceof TypeError ? (error.cause as NodeJS.ErrnoException | undefined) : undefined;
  return cause?.message || cause?.code || messageOf(error);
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
function watchSilence(): {
  signal: AbortSignal;
  allow(milliseconds: number): void;
  end(): void;
} {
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
