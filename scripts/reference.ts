/** Writes docs/reference.md from the operations and the settings. With --check, fails if it is out of date. */
import { readFileSync, writeFileSync } from "node:fs";
import { OPERATIONS } from "../src/app/operations.ts";
import { inputSchemaOf, type JsonSchema } from "../src/core/json-schema.ts";
import { LIMITS } from "../src/core/limits.ts";
import { grouped } from "../src/core/text/phrases.ts";
import { localFields, type Operation } from "../src/operations/operation.ts";
import { SETTINGS, variableOf } from "../src/services/config.ts";

const PAGE = new URL("../docs/reference.md", import.meta.url);

const LIMITED: Record<keyof typeof LIMITS, string> = {
  text: "Characters in one memory",
  name: "Characters in a scope, kind, speaker, thread, ref or tag",
  tags: "Tags on one memory",
  metadata: "Characters in a memory's metadata, as JSON",
  metadataDepth: "Levels of nesting in metadata",
  alternatives: "Speakers, threads or kinds in one filter",
  items: "Items from one recall or one page of a list",
  retrieved: "Memories from one call of `retrieve_memory`",
  query: "Characters of a query that count, half from each end",
  scopes: "Other scopes read by one recall",
  claim: "Characters in a claim to verify",
  note: "Characters in a note that you keep",
  lesson: "Characters in a lesson",
  advice: "Lessons, or attempts, given for one task",
  environmentSeconds: "Seconds for a reply from an environment that is a program",
  trainerSeconds: "Seconds for a reply from the trainer of a language policy",
  taskSentences: "Sentences in one task of a memory policy",
  rollouts: "Rollouts in one training run",
  ids: "Ids in one call",
  rules: "Rules in one scope, and reminders likewise",
  instructionFiles: "Instruction files, such as AGENTS.md, that a hook compares with memories",
  instructionBytes: "Bytes in each of them",
  recordMegabytes: "Megabytes in one line, row, conversation or note of an imported file",
  recordDepth: "Levels of nesting in any JSON",
  jsonMegabytes: "Megabytes in a JSON file that is read whole, such as a data set or a file of tasks",
  zipEntries: "Files in a zip archive",
  zipExpansion: "Times its own size that a zip archive may unpack to",
  requestMegabytes: "Megabytes in a JSON request to the server",
  requestsAMinute: "Requests a minute with one key, unless `serve --rate` says otherwise",
  documentMegabytes: "Megabytes in a document, read or fetched",
  markupMegabytes: "Megabytes of HTML, or of XML in a DOCX file",
  markupDepth: "Elements inside one another in HTML or DOCX",
  pdfPages: "Pages in a PDF",
  pdfMegabytes: "Megabytes of memory to read a PDF, with its streams unpacked",
  pdfPageSeconds: "Seconds to read one page of a PDF",
  fetchSeconds: "Seconds for a fetch",
  redirects: "Redirects in a fetch",
};

function reference(): string {
  const limits = Object.entries(LIMITED).map(([key, what]) => [
    what,
    grouped(LIMITS[key as keyof typeof LIMITS]),
  ]);
  const settings = fieldsOf(inputSchemaOf(SETTINGS)).map(([name, field]) => [
    `\`${name}\``,
    `\`${variableOf(name)}\``,
    field.description ?? "",
  ]);
  return `${[
    "# Reference",
    "Generated from the source by `npm run docs`. The library, the command line and MCP all call these operations.",
    "## Operations",
    ...OPERATIONS.flatMap(describeOperation),
    "## Settings",
    table(["Setting", "Variable", "Meaning"], settings),
    "## Limits",
    table(["What", "At most"], limits),
  ].join("\n\n")}\n`;
}

function describeOperation(operation: Operation): string[] {
  const { name, description, input, access, local, tool } = operation;
  const schema = inputSchemaOf(input);
  const rows = fieldsOf(schema).map(([key, field]) => [
    `\`${key}\`${schema.required?.includes(key) ? " (required)" : ""}`,
    typeOf(field),
    `${field.description ?? ""}${!local && localFields(operation).includes(key) ? " Local callers only." : ""}`,
  ]);
  const traits = [`Needs ${access} access.`, local && "Local callers only.", tool && "Also an MCP tool."];
  const fields = rows.length > 0 ? [table(["Field", "Type", "Meaning"], rows)] : [];
  return [`### ${name}`, description, traits.filter(Boolean).join(" "), ...fields];
}

function fieldsOf({ properties = {} }: JsonSchema): [string, JsonSchema][] {
  return Object.entries(properties as Record<string, JsonSchema>);
}

function typeOf({ type, anyOf, items, enum: choices, const: only }: JsonSchema): string {
  const values = only === undefined ? choices : [only];
  if (values) return values.map((value) => `\`${value}\``).join(", ");
  if (anyOf) return anyOf.map(typeOf).join(" or ");
  return type === "array" ? `${typeOf(items as JsonSchema)}[]` : [type ?? "stream"].flat().join(" or ");
}

function table(heads: string[], rows: string[][]): string {
  const line = (cells: string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [heads, heads.map(() => "---"), ...rows].map(line).join("\n");
}

if (!process.argv.includes("--check")) writeFileSync(PAGE, reference());
else if (readFileSync(PAGE, "utf8") !== reference()) {
  console.error("docs/reference.md is out of date. Run `npm run docs`.");
  process.exitCode = 1;
}
