export * from "./doctor.ts";
export * from "./store.ts";
