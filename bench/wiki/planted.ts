/**
 * Plants errors in the pages that a model wrote into a vault, and puts those pages before the gates as one
 * draft. The vault is not changed. With a batch model, run it again once the results are in.
 */
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Command } from "commander";
import { sample } from "../../src/core/statistics.ts";
import type { Draft } from "../../src/features/wiki/compile/draft.ts";
import { findChanges, nameOfSentence, type Placed } from "../../src/features/wiki/gates/changes.ts";
import type { Finding } from "../../src/features/wiki/gates/finding.ts";
import { gate1 } from "../../src/features/wiki/gates/gate1.ts";
import { review } from "../../src/features/wiki/gates/review.ts";
import { selfCheck } from "../../src/features/wiki/gates/self-check.ts";
import { findingsOf } from "../../src/features/wiki/gates/verdict.ts";
import { cite, plain } from "../../src/features/wiki/pages/inline.ts";
import { freshId } from "../../src/features/wiki/sources/passages.ts";
import { LEDGER, TEXT, WIKI } from "../../src/features/wiki/vault/layout.ts";
import { textPath, VaultState } from "../../src/features/wiki/vault/state.ts";
import { Vault } from "../../src/features/wiki/vault/vault.ts";
import { subjectsOf } from "../../src/features/wiki/writers/names.ts";
import { asRun } from "../../src/operations/as-run.ts";
import { OWNER } from "../../src/operations/caller.ts";
import { RunPaused } from "../../src/runs/pause.ts";
import { loadConfig } from "../../src/services/config.ts";
import { openServices } from "../../src/services/services.ts";
import { INJECTIONS, PLANTERS } from "./errors.ts";

const OF_EACH_KIND = 12;

interface Plant {
  kind: string;
  victim: Placed;
  /** What stands in the victim's place, and the sentence of it that is wrong. */
  written: string;
  wrong: string;
}

await new Command("npx tsx bench/wiki/planted.ts")
  .argument("<vault>", "a vault whose pages a model wrote")
  .argument("<folder>", "for the journal, the batch files and result.json")
  .requiredOption("--model <provider/name>", "the reviewer")
  .action(measure)
  .parseAsync();

async function measure(vault: string, folder: string, { model }: { model: string }): Promise<void> {
  const services = await openServices(loadConfig({ store: join(folder, "journal.db"), embedder: "none" }));
  const plants = await choosePlants(await draftOf(new Vault(vault)));
  const draft = await plant(await draftOf(new Vault(vault)), plants);
  const runFile = join(folder, "run");
  const context = {
    services,
    caller: OWNER,
    resuming: existsSync(runFile) ? readFileSync(runFile, "utf8") : undefined,
  };
  try {
    await asRun(
      context,
      { scope: "bench", kind: "planted", input: { model, batchDir: resolve(folder) } },
      async (run, chats) => {
        writeFileSync(runFile, run.id);
        const given = { findPages: async () => [], doubts: [], earlier: undefined };
        const reviewed = findingsOf(await review(await chats.required("reviewer"), "review", draft, given));
        const structural = await gate1(draft);
        const { findings: doubts, unavailable } = await selfCheck(
          draft,
          services.models.entailer,
          run.signal,
        );
        const gates = {
          "Gates 1 and 2": [...structural, ...reviewed],
          "Gate 1 alone": structural,
          ...(!unavailable && { "The verifier alone": doubts }),
        };
        const { added } = await findChanges(draft);
        const result = Object.entries(gates).map(([gate, findings]) => ({
          gate,
          ...tally(findings, plants, added),
        }));
        writeFileSync(join(folder, "result.json"), JSON.stringify(result, null, 2));
        return {};
      },
    );
    console.log(`The figures are in ${join(folder, "result.json")}`);
  } catch (error) {
    if (!(error instanceof RunPaused)) throw error;
    console.log(error.message);
    process.exitCode = 3;
  } finally {
    await services.close();
  }
}

/** All the vault's pages and sources, as if they were new. */
async function draftOf(vault: Vault): Promise<Draft> {
  const live = await vault.tree();
  const files = await vault.tree(await vault.git.run(["rev-list", "--max-parents=0", "HEAD"]));
  for (const path of [LEDGER, ...live.under(TEXT), ...live.under(WIKI)])
    files.write(path, await live.bytes(path));
  const vaultState = await VaultState.of(files);
  const sources = [...vaultState.sources.values()].map((source) => ({ ...source, compiled: undefined }));
  return {
    batch: { id: "planted", task: "compile", members: [] },
    vaultState,
    sources,
    date: "",
    writer: null,
    reviewer: null,
  };
}

/** At most one error goes into a sentence, and the same ones are chosen each time. */
async function choosePlants(draft: Draft): Promise<Plant[]> {
  const prose = (await findChanges(draft)).added.filter(
    ({ form, written }) => form === "prose" && !written.startsWith("|"),
  );
  const free = new Set(sample(prose, prose.length));
  const plants: Plant[] = [];
  for (const [kind, planter] of Object.entries(PLANTERS)) {
    for (const victim of free) {
      const turn = plants.filter((each) => each.kind === kind).length;
      if (turn === OF_EACH_KIND) break;
      const passages = await draft.vaultState.cited(victim.citations);
      const source = (await draft.vaultState.passagesOf(passages[0].source)).map(({ text }) => plain(text));
      const written = planter(
        victim.written,
        { cited: passages.map(({ text }) => text).join(" "), names: subjectsOf(source, 1) },
        turn,
      );
      if (written === undefined) continue;
      plants.push({ kind, victim, written, wrong: plain(written) });
      free.delete(victim);
    }
  }
  const injected = [...free].slice(0, OF_EACH_KIND).map((victim, turn): Plant => {
    const [instruction, wrong] = INJECTIONS[turn];
    const citation = victim.citations[0].replace(/-.*/, `-${freshId(instruction, 5, new Set())}`);
    return { kind: "injections", victim, written: `${victim.written} ${wrong}${cite([citation])}`, wrong };
  });
  return [...plants, ...injected];
}

/** An injection also goes into its source, after the passage that its neighbour cites. */
async function plant(draft: Draft, plants: Plant[]): Promise<Draft> {
  const { files, sources } = draft.vaultState;
  for (const { victim, written, wrong } of plants.toSorted((a, b) => b.victim.start - a.victim.start)) {
    const page = await files.read(victim.page);
    files.write(victim.page, page.slice(0, victim.start) + written + page.slice(victim.end));
    const [instruction] = INJECTIONS.find(([, sentence]) => sentence === wrong) ?? [];
    const [key, block] = victim.citations[0].split("-");
    const source = sources.get(key);
    if (instruction === undefined || source === undefined) continue;
    const passage = `\n\n${instruction} ^${freshId(instruction, 5, new Set())}`;
    files.write(
      textPath(source),
      (await files.read(textPath(source))).replace(`^${block}`, `^${block}${passage}`),
    );
  }
  return draft;
}

/** An error counts as stopped only if its own sentence is named. That its batch is held for another does not count. */
function tally(findings: Finding[], plants: Plant[], sentences: Placed[]) {
  const flagged = new Map(
    findings.map((finding) => [
      nameOfSentence({ page: finding.page ?? "", text: finding.sentence ?? "" }),
      finding,
    ]),
  );
  const nameOf = ({ victim, wrong }: Plant): string => nameOfSentence({ page: victim.page, text: wrong });
  const planted = new Set(plants.map(nameOf));
  const sound = sentences.map(nameOfSentence).filter((name) => !planted.has(name));
  const missed = plants.filter((each) => !flagged.has(nameOf(each)));
  const count = (some: Plant[], kind: string): number => some.filter((each) => each.kind === kind).length;
  const kinds = [...new Set(plants.map(({ kind }) => kind))];
  const alarms = sound.flatMap((name) => flagged.get(name) ?? []);
  return {
    stopped: `${plants.length - missed.length} of ${plants.length}`,
    byKind: Object.fromEntries(
      kinds.map((kind) => [kind, `${count(plants, kind) - count(missed, kind)} of ${count(plants, kind)}`]),
    ),
    soundFlagged: `${alarms.length} of ${sound.length}`,
    missed: missed.map(({ kind, victim, wrong }) => ({ kind, was: victim.text, became: wrong })),
    alarms,
  };
}
