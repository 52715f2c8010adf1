import * as agent from "../features/agent/operations.ts";
import * as ask from "../features/ask/operations.ts";
import * as capture from "../features/capture/operations.ts";
import * as consolidate from "../features/consolidate/operations.ts";
import * as evaluation from "../features/eval/operations/index.ts";
import * as keys from "../features/keys/operations.ts";
import * as learn from "../features/learn/operations/index.ts";
import * as maintenance from "../features/maintenance/operations/index.ts";
import * as memories from "../features/memories/operations/index.ts";
import * as policy from "../features/policy/operations/index.ts";
import * as steering from "../features/steering/operations.ts";
import * as transfer from "../features/transfer/operations.ts";
import * as unasked from "../features/unasked/operations/index.ts";
import * as verify from "../features/verify/operations.ts";
import * as wiki from "../features/wiki/operations/index.ts";

/** The module of each feature's operations. Every operation and command group that one exports is part of the product. */
export const FEATURES: object[] = [
  ...[memories, unasked, steering, capture, consolidate, ask, transfer, maintenance, keys],
  ...[verify, agent, wiki, learn, policy, evaluation],
];
