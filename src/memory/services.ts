import type { Coefficients } from "../recall/coefficients/index.ts";
import type { Database } from "../store/database.ts";
import type { Embedding } from "./embedding.ts";
import type { Scrubbing } from "./scrubbing.ts";
import type { Upkeep } from "./upkeep.ts";

/** The parts of one open store that the functions of this layer use. */
export interface MemoryServices {
  database: Database;
  embedding: Embedding;
  coefficients: Coefficients;
  upkeep: Upkeep;
  scrubbing: Scrubbing;
  /** Whether credentials are redacted before storage. */
  redacts: boolean;
}
