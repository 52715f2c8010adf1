import { Embedding } from "../memory/embedding.ts";
import { Scrubbing } from "../memory/scrubbing.ts";
import type { MemoryServices } from "../memory/services.ts";
import { Upkeep } from "../memory/upkeep.ts";
import { COEFFICIENTS, type Coefficients } from "../recall/coefficients/index.ts";
import type { DatabaseOptions } from "../store/database.ts";
import { openDatabase } from "../store/open.ts";
import type { Choices } from "./chat-choice.ts";
import type { Config } from "./config.ts";
import { type ModelOptions, Models } from "./models.ts";

/** The parts of one open store. */
export interface Services extends MemoryServices {
  config: Config;
  models: Models;
  /** The chat models that `open` was given, which may be objects. */
  ownChoices: Choices;
  /** Set in a process that ends after one event, as a hook does. It starts no background work. */
  shortLived: boolean;
  close(): Promise<void>;
}

export interface ServiceOptions extends ModelOptions, DatabaseOptions {
  chat?: Choices;
  /** Replaces the fitted coefficients, for the benchmark that fits them. */
  coefficients?: Coefficients;
}

export async function openServices(config: Config, options: ServiceOptions = {}): Promise<Services> {
  const { coefficients = COEFFICIENTS } = options;
  const models = new Models(config, options);
  const database = await openDatabase(config.store, options);
  const scrubbing = new Scrubbing(database);
  const embedding = new Embedding(database.vectors, models.embedders);
  return {
    config,
    models,
    ownChoices: options.chat ?? {},
    shortLived: options.shortLived ?? false,
    database,
    scrubbing,
    embedding,
    coefficients,
    upkeep: new Upkeep(database, embedding, coefficients),
    redacts: config.redact,
    async close() {
      await models.close();
      await scrubbing.close();
      await database.close();
    },
  };
}
