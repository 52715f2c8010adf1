import { OWNER } from "../operations/caller.ts";
import { type Call, callAs, type Operation } from "../operations/operation.ts";
import { type Config, isServer } from "../services/config.ts";
import type { Scopes } from "../services/default-scope.ts";
import { openServices, type ServiceOptions, type Services } from "../services/services.ts";

/** Where operations are carried out: in this process, or by a server. */
export interface Backend {
  call: Call;
  /** Whether the key that is used reaches a scope. */
  reaches(scope: string): boolean;
  close(): Promise<void>;
  config: Config;
  /** Missing for a server. */
  services?: Services;
}

export async function openBackend(config: Config, options: ServiceOptions): Promise<Backend> {
  if (isServer(config.store)) {
    const { connect } = await import("./remote.ts");
    return { ...(await connect(config)), config, close: async () => undefined };
  }
  const services = await openServices(config, options);
  const backend = {
    call: callAs(OWNER, services),
    reaches: () => true,
    config,
    close: services.close,
    services,
  };
  if (config.retentionDays === undefined) return backend;
  const { enforceRetention, stopRetention } = await import("./forgetting/retention.ts");
  return {
    ...backend,
    async call(operation, input, watch) {
      if (startsRetention(await operation, input)) await enforceRetention(services);
      return backend.call(operation, input, watch);
    },
    close: () => stopRetention(services).then(services.close),
  };
}

/** A call that reads or rehearses must erase nothing, and `forget` nothing but what it names. */
function startsRetention({ name, access }: Pick<Operation, "name" | "access">, input: object): boolean {
  return access === "write" && name !== "forget" && !("dryRun" in input && input.dryRun);
}

/** Leaves out the further scopes that the key does not reach. They are read only by default, so that is no error. */
export function withinReach({ scope, also }: Scopes, { reaches }: Pick<Backend, "reaches">): Scopes {
  return { scope, also: also.filter(reaches) };
}
