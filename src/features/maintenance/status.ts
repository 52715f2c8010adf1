import { counted, grouped } from "../../core/text/phrases.ts";
import { paint, renderFields } from "../../display/terminal.ts";
import { megabytes } from "../../display/wording.ts";
import { nameOf } from "../../models/embedder.ts";
import type { ModelStatus } from "../../services/models.ts";
import type { Description, EmbedderIdentity } from "../../store/database.ts";

export interface Status extends Description {
  store: string;
  memories: number;
  scopes: { name: string; memories: number }[];
  embedder: ModelStatus | null;
  reranker: ModelStatus | null;
  entailer: ModelStatus | null;
  /** Which embedder made the stored vectors, and how many passages still lack one. */
  vectors: { embedder: EmbedderIdentity | null; missing: number };
}

const MOST_SCOPES = 20;

export function renderStatus(status: Status, scope: string): string {
  const fields = renderFields({
    store: status.store,
    size: `${megabytes(status.bytes)}, ${status.engine}, format ${status.formatVersion}`,
    memories: `${grouped(status.memories)} in ${counted(status.scopes.length, "scope")}`,
    "scope here": scope,
    embedder: describeModel(status.embedder),
    reranker: describeModel(status.reranker),
    entailer: describeModel(status.entailer),
    vectors: describeVectors(status),
    erasure: status.scrubPending && "a scrub of the files is pending",
  });
  return [fields, ...renderScopes(status.scopes)].join("\n");
}

function describeModel(model: ModelStatus | null): string {
  if (model === null) return "none";
  return model.ready ? model.name : `${model.name} (not on this machine yet)`;
}

function describeVectors({ embedder: configured, vectors: { embedder, missing } }: Status): string {
  const made = embedder ? `from ${nameOf(embedder)}, ${embedder.dimensions} dimensions` : "none";
  if (missing === 0 || configured === null) return made;
  return `${made}; ${grouped(missing)} missing, which \`bethink reembed\` fills in`;
}

function renderScopes(scopes: Status["scopes"]): string[] {
  const largest = scopes.toSorted((a, b) => b.memories - a.memories).slice(0, MOST_SCOPES);
  const lines = largest.map(({ name, memories }) => `${grouped(memories).padStart(10)}  ${name}`);
  if (scopes.length > MOST_SCOPES) lines.push(paint("dim", "The largest are shown; --json lists all."));
  return lines.length > 0 ? ["", ...lines] : [];
}
