export * from "./log.ts";
export * from "./log-record.ts";
export * from "./notes.ts";
export * from "./prompts.ts";
