export * from "./training.ts";
export * from "./use.ts";
