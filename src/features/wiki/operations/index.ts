export * from "./compile.ts";
export * from "./read.ts";
export * from "./write.ts";
