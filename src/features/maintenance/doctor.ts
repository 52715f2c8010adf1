import { existsSync } from "node:fs";
import { messageOf } from "../../core/errors.ts";
import { BATCH, endpointOf, isHeadless, probe, splitModel, withoutKey } from "../../models/chat/providers.ts";
import { nativeRuntimeFailure } from "../../models/local/index.ts";
import { OWNER } from "../../operations/caller.ts";
import { isHeld } from "../../runs/lease.ts";
import { type Choice, type Choices, choose, ownModelNamed, ROLES } from "../../services/chat-choice.ts";
import { HookFiles } from "../../services/hook-files.ts";
import type { Services } from "../../services/services.ts";
import { loadUsearch } from "../../store/scan.ts";

const PROBE_MS = 5_000;
const RECENT_RUNS = 100;

export interface DoctorFinding {
  subject: string;
  /** A `note` is worth knowing. A `fault` keeps something from working. */
  state: "ok" | "note" | "fault";
  detail: string;
}

export interface Diagnosis {
  ok: boolean;
  findings: DoctorFinding[];
}

export async function diagnose(services: Services, given: Choices): Promise<Diagnosis> {
  const examinations = [settings, store, localModels, nativeCode, chatModels, unfinishedRuns, hooks];
  const findings = (await Promise.all(examinations.map((examine) => examine(services, given)))).flat();
  return { ok: findings.every(({ state }) => state !== "fault"), findings };
}

function settings({ config: { file } }: Pick<Services, "config">): DoctorFinding {
  return {
    subject: "settings",
    state: "ok",
    detail: existsSync(file) ? file : `defaults; there is no ${file}`,
  };
}

async function store({ database }: Services): Promise<DoctorFinding> {
  const { engine, formatVersion } = await database.describe();
  return {
    subject: "store",
    state: "ok",
    detail: `${database.location}, ${engine}, format ${formatVersion}`,
  };
}

function localModels({ models, config }: Services): Promise<DoctorFinding[]> {
  const later = config.offline ? "cannot be downloaded while offline" : "is downloaded on first use";
  return Promise.all(
    (["embedder", "reranker", "entailer"] as const).map(async (subject): Promise<DoctorFinding> => {
      const model = await models.status(subject);
      if (subject === "embedder" && models.embedderIsHosted)
        return { subject, ...(await tryEmbedder(models)) };
      if (model?.ready) return { subject, state: "ok", detail: model.name };
      return { subject, state: "note", detail: model ? `${model.name} ${later}` : "none" };
    }),
  );
}

async function tryEmbedder(models: Services["models"]): Promise<Omit<DoctorFinding, "subject">> {
  try {
    const embedder = await models.embedder?.();
    return { state: "ok", detail: `${embedder?.id}: reachable, with ${embedder?.dimensions} dimensions` };
  } catch (error) {
    return { state: "fault", detail: messageOf(error) };
  }
}

/** Says why an optional addon did not load, since its fallback is much slower. */
async function nativeCode(): Promise<DoctorFinding[]> {
  const addons = [
    {
      subject: "onnxruntime-node",
      failure: await nativeRuntimeFailure().catch(messageOf),
      fallback: "models run on WebAssembly",
    },
    { subject: "usearch", failure: loadUsearch().failure, fallback: "vectors are compared in JavaScript" },
  ];
  return addons.flatMap(({ subject, failure, fallback }) => {
    if (failure === undefined) return [];
    const reason = failure.trim().split("\n")[0];
    return {
      subject,
      state: "note",
      detail: `did not load, so ${fallback}, several times more slowly: ${reason}`,
    };
  });
}

async function chatModels({ ownChoices, config }: Services, given: Choices): Promise<DoctorFinding[]> {
  const used = new Map<string, { choice: Choice; roles: string[] }>();
  for (const role of ROLES) {
    const choice = choose(role, [given, ownChoices, config]);
    if (choice) used.set(choice.name, { choice, roles: [...(used.get(choice.name)?.roles ?? []), role] });
  }
  if (used.size === 0) {
    return [{ subject: "chat model", state: "note", detail: 'none; give --model, or the "model" setting' }];
  }
  return Promise.all(
    [...used.values()].map(async ({ choice, roles }) => {
      const { state, detail } = await reach(choice, ownChoices);
      const plays = used.size > 1 ? ` (${roles.join(", ")})` : "";
      return { subject: "chat model", state, detail: `${choice.name}${plays}: ${detail}` };
    }),
  );
}

async function reach({ name, baseUrl }: Choice, own: Choices): Promise<Omit<DoctorFinding, "subject">> {
  let key: string | undefined;
  try {
    if (ownModelNamed(name, own)) return { state: "ok", detail: "an object of yours, which was not called" };
    const { provider } = splitModel(name);
    if (provider === BATCH) return { state: "ok", detail: "works through files" };
    if (isHeadless(provider)) {
      const { readVersion } = await import("../../models/chat/headless/index.ts");
      return {
        state: "ok",
        detail: `version ${await readVersion(provider)} is installed; its login was not tried`,
      };
    }
    const endpoint = endpointOf(name, baseUrl);
    key = endpoint.apiKey;
    const { ok, status, body } = await probe(name, endpoint, AbortSignal.timeout(PROBE_MS));
    await body?.cancel();
    if (ok) return { state: "ok", detail: `reachable at ${endpoint.baseURL}` };
    const what = status === 401 || status === 403 ? "refuses the key" : "does not list its models";
    return { state: "fault", detail: `${endpoint.baseURL} ${what} (status ${status})` };
  } catch (error) {
    return { state: "fault", detail: withoutKey(messageOf((error as Error).cause ?? error), key) };
  }
}

async function unfinishedRuns({ database }: Services): Promise<DoctorFinding[]> {
  const runs = await database.read(({ journal }) => journal.runs(OWNER, { limit: RECENT_RUNS }));
  const stopped = runs.filter(
    ({ status, lease }) => status !== "done" && status !== "cancelled" && !isHeld(lease),
  );
  const detail = `${stopped.length} unfinished; \`bethink runs list\` shows them`;
  return stopped.length > 0 ? [{ subject: "runs", state: "note", detail }] : [];
}

function hooks({ config }: Pick<Services, "config">): DoctorFinding[] {
  const files = new HookFiles(config.store);
  const [failure, waiting] = [files.failure(), files.backlog().length];
  const detail = `${failure ?? "The store could not be written to."} Captures kept for later: ${waiting}.`;
  return failure || waiting > 0 ? [{ subject: "hooks", state: waiting > 0 ? "fault" : "note", detail }] : [];
}

/** All that can be said when the store does not open. */
export function diagnoseUnopened(config: Services["config"], error: unknown): Diagnosis {
  const fault: DoctorFinding = { subject: "store", state: "fault", detail: messageOf(error) };
  return { ok: false, findings: [settings({ config }), fault, ...hooks({ config })] };
}
