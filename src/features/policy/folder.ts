/** A policy on disk: `policy.json`, a folder for each checkpoint, and the tasks that were held out. */

import { existsSync } from "node:fs";
import { mkdir, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod/mini";
import { BethinkError, messageOf } from "../../core/errors.ts";
import { validate } from "../../core/validate.ts";
import { writeAtomically } from "../../formats/atomic-write.ts";
import { readJsonFile } from "../../formats/files.ts";
import { type Embedder, nameOf } from "../../models/embedder.ts";
import { Task } from "./tasks.ts";

/** Raise it when the features, the menus or the files change. */
export const FORMAT = 1;

const measures = z.looseObject({
  reward: z.number(),
  factsKept: z.number(),
  factsInContext: z.number(),
  contextTokens: z.number(),
});

const Point = z.object({
  checkpoint: z.int(),
  /** How many rollouts have been played since the start of training. */
  rollouts: z.int(),
  /** Greedy play of the validation tasks. */
  validation: measures,
  /** Statistics since the previous checkpoint. Null for the first, which is the untrained policy. */
  training: z.nullable(
    z.object({
      reward: z.number(),
      groups: z.int(),
      /** The groups whose rewards were all the same. */
      skipped: z.int(),
      kl: z.number(),
      /**
       * How the log-probability of a step changed in its update, on average, by the sign of its advantage.
       */
      advantaged: z.number(),
      disadvantaged: z.number(),
    }),
  ),
  /** The CPU time of this process alone. */
  cpuSeconds: z.number(),
  seconds: z.number(),
});
export type Point = z.output<typeof Point>;

const Manifest = z.object({
  format: z.literal(FORMAT),
  run: z.string(),
  /** The model under the adapter, or null for a compact policy. */
  base: z.nullable(z.string()),
  embedder: z.nullable(z.object({ id: z.string(), name: z.string() })),
  seed: z.int(),
  rules: z.object({ room: z.number(), window: z.number(), distractors: z.int() }),
  weights: z.object({ task: z.number(), context: z.number(), memory: z.number() }),
  curve: z.array(Point),
  /** The checkpoints that won on validation, in order. The last is the policy. */
  promoted: z.array(z.int()).check(z.minLength(1)),
});
export type Manifest = z.output<typeof Manifest>;

const manifestIn = (folder: string): string => join(folder, "policy.json");
const heldOutIn = (folder: string): string => join(folder, "held-out.json");

export function checkpointIn(folder: string, checkpoint: number): string {
  return join(folder, "checkpoints", String(checkpoint));
}

export function currentOf({ promoted }: Manifest): number {
  return promoted[promoted.length - 1];
}

export async function readManifest(folder: string): Promise<Manifest> {
  const path = manifestIn(folder);
  const found = await readJsonFile(path, z.looseObject({ format: z.number() }), "a policy");
  if (found.format === FORMAT) return validate(Manifest, found, `${path} is not a policy`);
  const problem = `The policy in ${folder} has format ${found.format}, and this release reads format ${FORMAT}.`;
  throw new BethinkError("conflict", `${problem} Train it again, or use the release that trained it.`);
}

export async function writeManifest(folder: string, manifest: Manifest): Promise<void> {
  const text = `${JSON.stringify(manifest, null, 2)}\n`;
  await writeAtomically(manifestIn(folder), (draft) => writeFile(draft, text, { flush: true }));
}

/** Creates the output folder. It must be new or empty, so that training never overwrites anything. */
export async function claim(folder: string): Promise<void> {
  try {
    if (existsSync(folder) && (await readdir(folder)).length > 0) throw new Error("it is not empty");
    await mkdir(folder, { recursive: true, mode: 0o700 });
  } catch (cause) {
    throw new BethinkError(
      "conflict",
      `Cannot train into ${folder}: ${messageOf(cause)}. Name a new folder.`,
      { cause },
    );
  }
}

export function writeHeldOut(folder: string, tasks: Task[]): Promise<void> {
  return writeFile(heldOutIn(folder), JSON.stringify(tasks));
}

export function readHeldOut(folder: string): Promise<Task[]> {
  return readJsonFile(heldOutIn(folder), z.array(Task), "a policy's held-out tasks");
}

/** Makes the checkpoint that was promoted before the current one the policy again. */
export async function rollBack(folder: string): Promise<{ from: number; checkpoint: number }> {
  const manifest = await readManifest(folder);
  if (manifest.promoted.length === 1)
    throw new BethinkError("conflict", `The policy in ${folder} is at its first checkpoint already.`);
  const earlier = { ...manifest, promoted: manifest.promoted.slice(0, -1) };
  await writeManifest(folder, earlier);
  return { from: currentOf(manifest), checkpoint: currentOf(earlier) };
}

export function identityOf(embedder: Embedder | undefined): Manifest["embedder"] {
  return embedder ? { id: embedder.id, name: nameOf(embedder) } : null;
}

/** Throws if the embedder is not the one used in training, since a compact policy's cosines depend on it. */
export function requireEmbedder(trainedWith: Manifest["embedder"], embedder: Embedder | undefined): void {
  if (trainedWith?.id === embedder?.id) return;
  const [then, now] = [trainedWith?.name ?? "none", identityOf(embedder)?.name ?? "none"];
  throw new BethinkError(
    "conflict",
    `The policy was trained with the embedder ${then}, and this store's is ${now}.`,
  );
}
