/** Each statement is written for one plan that uses indexes, so the planner's alternatives are turned off. */
const SETTINGS = [
  "search_path = bethink",
  "plan_cache_mode = force_generic_plan",
  "enable_seqscan = off",
  "enable_hashjoin = off",
  "enable_mergejoin = off",
  "max_parallel_workers_per_gather = 0",
  "jit = off",
  // A writer that has frozen must not hold its scope for ever.
  "idle_in_transaction_session_timeout = '20s'",
];

export const SESSION_SETTINGS = SETTINGS.map((setting) => `SET ${setting};`).join(" ");
export const TRANSACTION_SETTINGS = SETTINGS.map((setting) => `SET LOCAL ${setting};`).join(" ");
