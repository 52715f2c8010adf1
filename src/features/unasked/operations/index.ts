export * from "./notes.ts";
export * from "./prompts.ts";
