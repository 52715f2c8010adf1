export * from "./files.ts";
export * from "./servers.ts";
export * from "./setup.ts";
