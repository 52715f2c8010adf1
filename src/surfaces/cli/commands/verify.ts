import { createReadStream } from "node:fs";
import type { Command } from "commander";
import { BethinkError } from "../../../core/errors.ts";
import { counted, excerpt } from "../../../core/text/phrases.ts";
import type { ClaimsReport } from "../../../features/eval/claims.ts";
import type { Claim, Verdict, Verification } from "../../../features/verify/types.ts";
import { interruptibly } from "../exit.ts";
import { examples, nonEmpty, wholeNumber } from "../options.ts";
import type { Session } from "../session.ts";
import { harmless, notify, paint, type Style, type Wrap } from "../terminal.ts";
import { withStore } from "../with-store.ts";

const COLOURS: Record<Verdict, Style> = { supported: "green", unsupported: "yellow", contradicted: "red" };
const INDENT = 14;
const EXCERPT = 300;

export function addVerify(program: Command): void {
  storeless(program.command("verify"), program)
    .summary("check claims against their sources")
    .description(
      "Check each claim against its source with a local model: supported, unsupported or contradicted.",
    )
    .argument("<file>", 'JSON Lines of "claim" and "source", or - for stdin', nonEmpty)
    .addHelpText(
      "after",
      examples(
        `echo '{"claim": "It opened in 1931.", "source": "The bridge opened in 1932."}' | bethink verify -`,
        "bethink verify claims.jsonl --json | jq -r .verdict",
      ),
    )
    .action(verify);
}

export function addEvalClaims(group: Command, program: Command): void {
  storeless(group.command("claims"), program)
    .description("the verifier, on FEVER Symmetric, WiCE or your own labelled claims")
    .argument("<file>", 'JSON Lines of "claim", "source" and "label", or a data set as published', nonEmpty)
    .option("-n, --limit <count>", "a sample of this many claims, the same each time", wholeNumber(2))
    .addHelpText("after", examples("bethink eval claims wice-test.jsonl --json > report.json"))
    .action(evaluate);
}

/** Only the model is borrowed from the settings, so the user's store is not even opened. */
function storeless(command: Command, program: Command): Command {
  return command
    .option("--entailer <model>", 'a Hugging Face model, a folder, or "none"', nonEmpty)
    .hook("preAction", () => void program.setOptionValue("store", ":memory:"));
}

async function verify(path: string, _flags: object, command: Command): Promise<void> {
  const claims = await readClaims(path);
  await withModels(command, async ({ store, watch, print }) => {
    const verifications = await store.verify(claims, watch);
    notify(...new Set(verifications.flatMap(({ notices }) => notices)));
    if (command.optsWithGlobals().json) {
      for (const each of verifications) process.stdout.write(`${harmless(JSON.stringify(each))}\n`);
    } else
      await print(
        verifications.map((each, place) => ({ ...each, claim: claims[place].claim })),
        renderVerdicts,
      );
  });
}

async function evaluate(path: string, { limit }: { limit?: number }, command: Command): Promise<void> {
  const { OWNER } = await import("../../../operations/caller.ts");
  const { callAs } = await import("../../../operations/operation.ts");
  const { evaluateClaims } = await import("../../../features/verify/operations.ts");
  const { cellText } = await import("../../../display/reports/figures.ts");
  const render = ({
    dataset,
    model,
    claims,
    balancedAccuracy,
    wordsAlone,
    passed,
    stopped,
  }: ClaimsReport): string =>
    [
      `${dataset}: ${counted(claims.length, "claim")}\nModel: ${model ?? "none"}\n`,
      "Supported against the rest, with 95% intervals",
      `balanced accuracy   ${cellText(balancedAccuracy)}`,
      `  by words alone    ${cellText(wordsAlone)}`,
      `supported, passed   ${passed.toFixed(3)}`,
      `others, stopped     ${stopped.toFixed(3)}`,
    ].join("\n");
  await withModels(command, async ({ services, watch, print }) =>
    print(await callAs(OWNER, services)(evaluateClaims, { path, limit }, watch), render),
  );
}

function withModels(command: Command, work: (session: Session) => Promise<void>): Promise<void> {
  return interruptibly("Nothing was verified.", (signal) =>
    withStore(command, { ifMissing: "create", signal }, work),
  );
}

/** All of them, so that a bad row is refused before the model has spent any time. */
async function readClaims(path: string): Promise<Claim[]> {
  const { claim: schema } = await import("../../../features/verify/operations.ts");
  const { validate } = await import("../../../core/validate.ts");
  const { readJsonLines } = await import("../../../formats/json-lines.ts");
  const [name, input] = path === "-" ? ["stdin", process.stdin] : [path, createReadStream(path)];
  const claims: Claim[] = [];
  for await (const { line, value } of readJsonLines(input, name)) {
    const { claim, source } = validate(schema, value, `${name} line ${line}`);
    // Rows that repeat a long source share one copy of it.
    const previous = claims.at(-1)?.source;
    claims.push({ claim, source: source === previous ? previous : source });
  }
  if (claims.length === 0) throw new BethinkError("invalid", `${name} is empty: there is nothing to verify.`);
  return claims;
}

function renderVerdicts(rows: (Verification & { claim: string })[], wrap: Wrap): string {
  const shown = rows.map(({ claim, verdict, reason, evidence }) =>
    [
      paint(COLOURS[verdict], verdict.padEnd(INDENT)) + wrap(claim, INDENT).trimStart(),
      wrap(reason, INDENT),
      ...evidence
        .slice(0, 3)
        .map(({ text }) => paint("dim", wrap(`> ${excerpt(text.replace(/\s+/g, " "), EXCERPT)}`, INDENT))),
    ].join("\n"),
  );
  const counts = Object.keys(COLOURS).map(
    (verdict) => `${rows.filter((row) => row.verdict === verdict).length} ${verdict}`,
  );
  return [...shown, `${counted(rows.length, "claim")}: ${counts.join(", ")}`].join("\n\n");
}
