export * from "./answers.ts";
export * from "./claims.ts";
export * from "./judge.ts";
export * from "./recall.ts";
export * from "./reports.ts";
