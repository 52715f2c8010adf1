export * from "./backup.ts";
export * from "./doctor.ts";
export * from "./store.ts";
