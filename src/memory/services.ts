import type { Coefficients } from "../recall/coefficients/index.ts";
import type { Database } from "../store/database.ts";
import type { Embedding } from "./embedding.ts";
import type { Scrubbing } from "./scrubbing.ts";
import type { Upkeep } from "./upkeep.ts";

/** What the rules of memory work with: the parts of one open store. */
export interface MemoryServices {
  database: Database;
  embedding: Embedding;
  coefficients: Coefficients;
  upkeep: Upkeep;
  scrubbing: Scrubbing;
  /** Whether credentials are redacted before storage. */
  redacts: boolean;
}
