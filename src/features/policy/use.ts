/** The policy that a scope uses, and the trial that it must pass first. */
import * as z from "zod/mini";
import { BethinkError } from "../../core/errors.ts";
import { mean } from "../../core/statistics.ts";
import { loadTokenCounter } from "../../core/text/tokens.ts";
import { validate } from "../../core/validate.ts";
import type { ChatMessage } from "../../models/chat/types.ts";
import type { Embedder } from "../../models/embedder.ts";
import type { Database } from "../../store/database.ts";
import { sizeOf } from "../agent/exchanges.ts";
import { fit } from "../agent/fit.ts";
import { type LoadedPolicy, splitIntoPieces, weighing } from "./compact/conversation.ts";
import { readCheckpoint } from "./compact/learner.ts";
import { Network } from "./compact/network.ts";
import { checkpointIn, currentOf, FORMAT, readHeldOut, readManifest, requireEmbedder } from "./folder.ts";
import { worthKeeping } from "./promote.ts";
import { noteOf, readTasks, type Task } from "./tasks.ts";

const KEY = "in-use";
const policyCollection = (scope: string): { scope: string; collection: string } => ({
  scope,
  collection: "policy",
});

/** The weights are copied, so the folder may then move or go. */
const InUse = z.object({
  format: z.literal(FORMAT),
  embedder: z.nullable(z.object({ id: z.string(), name: z.string() })),
  network: Network,
});

/** The share of the needed facts that were kept, with room for a part of each conversation. */
export type Trial = Record<"fit" | "promote", Record<"policy" | "recency", number>>;

export interface Adoption extends Trial {
  checkpoint: number;
  conversations: number;
}

export async function adopt(
  database: Database,
  embedder: Embedder | undefined,
  { scope, policy: folder, conversations }: { scope: string; policy: string; conversations?: string },
): Promise<Adoption> {
  const manifest = await readManifest(folder);
  if (manifest.base !== null)
    throw new BethinkError(
      "invalid",
      `Only a compact policy can be put to use, and ${folder} holds a language model's adapter.`,
    );
  requireEmbedder(manifest.embedder, embedder);
  const checkpoint = currentOf(manifest);
  if (checkpoint === 0)
    throw new BethinkError(
      "conflict",
      `The policy in ${folder} is untrained: no checkpoint has been promoted.`,
    );
  const { network } = await readCheckpoint(checkpointIn(folder, checkpoint));
  const tasks = await (conversations === undefined ? readHeldOut(folder) : readTasks(conversations));
  const trial = await tryOut({ network, embedder }, tasks, manifest.rules.room);
  for (const [job, { policy, recency }] of Object.entries(trial)) {
    if (policy >= recency) continue;
    const figures = `it keeps ${policy.toFixed(2)} of the needed facts, and recency ${recency.toFixed(2)}`;
    throw new BethinkError(
      "conflict",
      `The policy loses to plain recency on the held-out conversations: in ${job}, ${figures}. It is not put to use.`,
    );
  }
  const record: z.output<typeof InUse> = { format: FORMAT, embedder: manifest.embedder, network };
  await database.write([scope], ({ records }) => records.put(policyCollection(scope), KEY, record));
  return { checkpoint, conversations: tasks.length, ...trial };
}

export function dismiss(database: Database, scope: string): Promise<boolean> {
  return database.write([scope], ({ records }) => records.delete(policyCollection(scope), KEY));
}

/** The embedder is not asked for, and so not loaded, where no policy is in use. */
export async function policyInUse(
  database: Database,
  scope: string,
  loadEmbedder: () => Promise<Embedder | undefined>,
): Promise<LoadedPolicy | undefined> {
  const record = await database.read(({ records }) => records.get(policyCollection(scope), KEY));
  if (record === undefined) return undefined;
  const inUse = validate(
    InUse,
    record,
    "The policy in use cannot be read. Replace it, or run `bethink policy off`",
  );
  const embedder = await loadEmbedder();
  requireEmbedder(inUse.embedder, embedder);
  return { network: inUse.network, embedder };
}

/** Compares the policy with recency. Each piece becomes a message, and runs through the production code. */
async function tryOut(candidate: LoadedPolicy, tasks: Task[], room: number): Promise<Trial> {
  const count = await loadTokenCounter();
  const kept = { fit: [[], []] as number[][], promote: [[], []] as number[][] };
  for (const { pieces, question, facts } of tasks) {
    const texts = pieces.map(({ title, sentences }) => noteOf(title, sentences.join(" ")));
    const needed = pieces.flatMap(({ title, sentences }) =>
      sentences.filter((each) => facts.includes(noteOf(title, each))),
    );
    const shareIn = (left: string[]): number =>
      mean(needed.map((fact) => Number(left.join(" ").includes(fact))));
    const said = texts.map((content): ChatMessage => ({ role: "user", content }));
    const asked: ChatMessage = { role: "user", content: question };
    const budget = room * sizeOf(said, count) + sizeOf([asked], count);
    const spoken = await splitIntoPieces(texts);
    for (const [side, policy] of [candidate, undefined].entries()) {
      const fitted = await fit([...said, asked], budget, { weigh: policy && weighing(policy) });
      const promoted = await worthKeeping(spoken, room, policy);
      kept.fit[side].push(shareIn(fitted.map(({ content }) => content)));
      kept.promote[side].push(
        shareIn(spoken.flat().flatMap((each) => (promoted.has(each) ? each.text : []))),
      );
    }
  }
  const sides = ([policy, recency]: number[][]): Trial["fit"] => ({
    policy: mean(policy),
    recency: mean(recency),
  });
  return { fit: sides(kept.fit), promote: sides(kept.promote) };
}
