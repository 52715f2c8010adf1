/** Which chat model plays which role, as a call or the settings say. */
import * as z from "zod/mini";
import { COMPATIBLE, type SdkModel } from "../models/chat/providers.ts";
import { localOnly, name, optional, path } from "../operations/fields.ts";

export const ROLES = [
  "answer",
  "judge",
  "classifier",
  "writer",
  "reviewer",
  "actor",
  "reflector",
  "extractor",
  "summariser",
  "larger",
] as const;

export type Role = (typeof ROLES)[number];

export const baseUrl = name.check(
  z.refine((url) => /^https?:\/\/[^@?#]+$/.test(url) && URL.canParse(url), {
    error: "must begin with http:// or https://, and hold no key or password",
  }),
);

export const modelFields = {
  model: localOnly(optional(name, 'The chat model, as PROVIDER/NAME, or "none".')),
  roles: localOnly(
    optional(z.partialRecord(z.enum(ROLES), name), `Another model for any of: ${ROLES.join(", ")}.`),
  ),
  baseUrl: localOnly(optional(baseUrl, "Where the model is served, such as http://127.0.0.1:8080/v1.")),
};

export const capFields = {
  maxTokens: optional(z.int().check(z.minimum(1)), "Hold the run before it uses more tokens than this."),
  maxCost: optional(z.number().check(z.positive()), "Hold the run before it costs more than this."),
};

export const concurrency = z.coerce.number().check(z.int(), z.minimum(1), z.maximum(256));

/** What every operation that calls a chat model takes. */
export const runFields = {
  ...modelFields,
  batchDir: optional(path, "The folder for a batch model's requests and results."),
  concurrency: localOnly(optional(concurrency, "At most this many model calls at once.")),
  ...capFields,
};

export type RunInput = z.output<z.ZodMiniObject<typeof runFields>>;

/** One source of choices: a call, the options of `open`, or the settings. */
export interface Choices {
  /** PROVIDER/NAME, "none", or any model object of the AI SDK. */
  model?: string | SdkModel;
  /** Another model for some of the roles. */
  roles?: Partial<Record<Role, string | SdkModel>>;
  baseUrl?: string;
}

/** What the journal keeps of a choice, so that a resume makes the same one. */
export interface Choice {
  name: string;
  baseUrl?: string;
}

function nameOf(model: string | SdkModel): string {
  return typeof model === "string" ? model : `${model.provider}/${model.modelId}`;
}

/** The model object that goes by this name, if the choices hold one. */
export function ownModelNamed(name: string, { model, roles = {} }: Choices): SdkModel | undefined {
  return [model, ...Object.values(roles)]
    .filter((each) => typeof each === "object")
    .find((each) => nameOf(each) === name);
}

/** The choices as settings hold them. */
export function namesIn({ model, roles }: Choices): Pick<RunInput, "model" | "roles"> {
  const named = roles && Object.entries(roles).map(([role, each]) => [role, each && nameOf(each)]);
  return { model: model && nameOf(model), roles: named && Object.fromEntries(named) };
}

/** The first source that names a model for the role, or for all roles, decides. */
export function choose(role: Role, sources: Choices[]): Choice | null {
  // The `larger` role is an escalation from the default model, so it never falls back to that model.
  const named = sources.map(({ model, roles }) => roles?.[role] ?? (role === "larger" ? undefined : model));
  const model = named.find((each) => each !== undefined);
  if (model === undefined || model === "none") return null;
  const name = nameOf(model);
  const served = sources.find((_, place) => providerAtUrl(sources.slice(place)) === providerOf(name));
  return { name, baseUrl: served?.baseUrl };
}

/** Returns the one provider that a base URL applies to, so that no other provider's key is sent there. */
function providerAtUrl([source, ...later]: Choices[]): string | undefined {
  if (source.baseUrl === undefined) return undefined;
  const { model, roles = {} } = [source, ...later].find((each) => each.model ?? each.roles) ?? {};
  const providers = [model, ...Object.values(roles)].flatMap((each) =>
    each ? providerOf(nameOf(each)) : [],
  );
  return providers.includes(COMPATIBLE) ? COMPATIBLE : (providers.at(0) ?? COMPATIBLE);
}

/** The base URL for a provider's embedder: the chat models' if that is the same provider's, or if none is named. */
export function sharedBaseUrl(provider: string, settings: Choices): string | undefined {
  const namesNoModel = (settings.model ?? "none") === "none" && settings.roles === undefined;
  return namesNoModel || providerAtUrl([settings]) === provider ? settings.baseUrl : undefined;
}

function providerOf(name: string): string {
  return name.split("/")[0];
}

/** The flag --judge, which is short for --role judge=MODEL. */
export const judge = optional(name, "The model that marks the answers. By default, the same as --model.");

export function withJudge<Given extends Pick<RunInput, "roles"> & { judge?: string }>(given: Given): Given {
  return given.judge === undefined ? given : { ...given, roles: { ...given.roles, judge: given.judge } };
}
