import { type Operation, operationsIn } from "../operations/operation.ts";
import * as backups from "./backup.ts";
import * as contents from "./contents.ts";
import { FEATURES } from "./features.ts";
import * as forgetting from "./forgetting/operations.ts";
import * as merging from "./merge.ts";
import * as runs from "./runs/operations.ts";

/** The features' modules, and those of the operations that reach across features. */
export const MODULES: object[] = [...FEATURES, backups, contents, forgetting, merging, runs];

/** The table that the routes, the MCP tools and the reference are made from. */
export const OPERATIONS: Operation[] = operationsIn(MODULES);
