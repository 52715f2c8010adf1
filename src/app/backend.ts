import { OWNER } from "../operations/caller.ts";
import { type Call, callAs } from "../operations/operation.ts";
import { type Config, isServer } from "../services/config.ts";
import { openServices, type ServiceOptions, type Services } from "../services/services.ts";

/** Where operations are carried out: in this process, or by a server. */
export interface Backend {
  call: Call;
  close(): Promise<void>;
  /** Missing for a server. */
  services?: Services;
}

export async function openBackend(config: Config, options: ServiceOptions): Promise<Backend> {
  if (isServer(config.store)) {
    const call = await (await import("./remote.ts")).connect(config.store, config.key);
    return { call, close: async () => undefined };
  }
  const services = await openServices(config, options);
  const backend = { call: callAs(OWNER, services), close: services.close, services };
  if (config.retentionDays === undefined || services.shortLived) return backend;
  const { enforceRetention } = await import("./forgetting/retention.ts");
  const stopSweeps = await enforceRetention(services, config.retentionDays);
  return { ...backend, close: () => stopSweeps().then(services.close) };
}
