export * from "./attempts.ts";
export * from "./lessons.ts";
export * from "./runs.ts";
export { environmentScope } from "./shared.ts";
