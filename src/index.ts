export type { ForgetReceipt, Remainder, WikiErasure } from "./app/forgetting/receipt.ts";
export { type OpenOptions, open } from "./app/open.ts";
export type { RunDetails, RunSummary } from "./app/runs/details.ts";
export type {
  AskOptions,
  CountOptions,
  ForgetTarget,
  ListOptions,
  RecallOptions,
  RememberOptions,
  Scope,
} from "./app/scope.ts";
export type { Store } from "./app/store.ts";
export { BethinkError, type ErrorCode } from "./core/errors.ts";
export type { Json, Memory, Source, Span, Timestamp } from "./core/memory.ts";
export type { Progress } from "./core/progress.ts";
export { type AnyMessage, type Fitted, fit } from "./features/agent/fit.ts";
export { memoryTools, type Notebook } from "./features/agent/memory-tools.ts";
export type { Brief } from "./features/agent/summary.ts";
export { callTool, type Tool, type ToolResult } from "./features/agent/tool.ts";
export { type Aids, type Change, WorkingContext } from "./features/agent/working-context.ts";
export type { Answer } from "./features/ask/ask.ts";
export type { Fact, Relation } from "./features/consolidate/facts.ts";
export type { Key, NewKey } from "./features/keys/keys.ts";
export type { Advice } from "./features/learn/advice.ts";
export type { Attempt, Outcome } from "./features/learn/attempts.ts";
export type { Environment, Episode, Task } from "./features/learn/environments/environment.ts";
export type { Evaluation } from "./features/learn/eval/results.ts";
export type { Lesson } from "./features/learn/lessons.ts";
export type { Diagnosis } from "./features/maintenance/doctor.ts";
export type { Status } from "./features/maintenance/status.ts";
export type { Evaluation as PolicyEvaluation } from "./features/policy/evaluate.ts";
export type { Training as PolicyTraining } from "./features/policy/train.ts";
export type { FileReceipt, ImportFileOptions } from "./features/transfer/import-file.ts";
export type { Message } from "./features/transfer/import-input.ts";
export type { Note } from "./features/unasked/notes.ts";
export type { Relevant } from "./features/unasked/relevant.ts";
export type { Claim, Evidence, Verdict, Verification } from "./features/verify/types.ts";
export type { CompileOptions, Wiki } from "./features/wiki/facade.ts";
export type { Finding } from "./features/wiki/gates/finding.ts";
export type { ImportReceipt } from "./memory/bulk.ts";
export type { CheckReport } from "./memory/check.ts";
export type { Receipt } from "./memory/remember.ts";
export type { ExportRecord } from "./memory/transfer.ts";
export { type ChatMessage, ContentRefusal, ModelError, type ToolCall } from "./models/chat/types.ts";
export type { Embedder, Reranker } from "./models/embedder.ts";
export type { Entailer, Entailment } from "./models/entailer.ts";
export type { Effort, Explanation, RecallItem, Recollection, Reminder, Rule } from "./recall/types.ts";
export { RunPaused } from "./runs/pause.ts";
export type { Watch } from "./runs/run.ts";
