import type { Operation } from "../../../operations/operation.ts";
import * as compiling from "./compile.ts";
import * as reading from "./read.ts";
import * as writing from "./write.ts";

export * from "./compile.ts";
export * from "./read.ts";
export * from "./write.ts";

const { compileWiki, fixWiki, retryInWiki, correctWiki, estimateWiki } = compiling;

export const WIKI_JOBS: readonly Operation[] = [compileWiki, fixWiki, retryInWiki, correctWiki];

/** All but the jobs. */
export const WIKI_OPERATIONS: readonly Operation[] = [
  ...Object.values(writing),
  ...Object.values(reading),
  estimateWiki,
].sort((a, b) => (a.name < b.name ? -1 : 1));
