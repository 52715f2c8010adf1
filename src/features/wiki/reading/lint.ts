import type { Entailer } from "../../../models/entailer.ts";
import type { Watch } from "../../../runs/run.ts";
import { sentencesOn } from "../gates/changes.ts";
import { blocks, type Finding, worstFirst } from "../gates/finding.ts";
import { Structure } from "../gates/structure.ts";
import { linksIn } from "../pages/inline.ts";
import { linkResolver } from "../pages/links.ts";
import { findCredentials } from "../secrets/committed.ts";
import { surveyRaw } from "../sources/dropped.ts";
import { citesOutdated, findChangedThreads } from "../sources/outdated.ts";
import { INDEX, MANAGED } from "../vault/layout.ts";
import { textPath, type VaultState } from "../vault/state.ts";
import type { OpenedWiki } from "../wiki.ts";
import { checkCoherence, checkContradictions } from "./coherence.ts";

/** Rules that bind a writer but not the vault's owner, so `lint` reports them as warnings. */
const WARNING_ONLY_RULES = ["uncited", "markup", "heading", "front-matter", "index"];

export interface LintReport {
  /** False if any finding is more than a warning. */
  ok: boolean;
  pages: number;
  sentences: number;
  findings: Finding[];
  /** Says if the verifier could not compare all the sentences that it was asked to. */
  notices: string[];
}

/** Checks the whole vault, as it is now, and changes nothing. With `comparing`, it looks for contradictions too. */
export async function lint(
  { vault, services }: OpenedWiki,
  comparing?: { entailer: Entailer | undefined; watch: Watch },
): Promise<LintReport> {
  const vaultState = await vault.exclusively(() => vault.working(MANAGED));
  const structure = new Structure(vaultState);
  const pages = vaultState.pages().sort();
  const texts = await vaultState.files.readAll(pages);
  const sentences = await sentencesOn(vaultState.files, pages);
  const changed = await findChangedThreads(services.database, vaultState);
  const handWritten = sentences.filter(({ citations }) => citations.length === 0).map(({ page }) => page);
  const compared = comparing && (await checkContradictions(sentences, comparing.entailer, comparing.watch));
  const found = [
    ...(await structure.placement(pages)),
    ...[...texts].flatMap(([page, text]) => structure.page(page, text)),
    ...(await Promise.all(sentences.map((sentence) => structure.sentence(sentence)))).flat(),
    ...(await checkIndexAndSources(vaultState)),
    ...(compared?.findings ?? []),
    ...checkCoherence(vaultState.files, texts, sentences),
    ...(await findCredentials(vault, vaultState, handWritten)),
    ...sentences.filter(citesOutdated(changed)).map(
      ({ page, line, text }): Finding => ({
        severity: "error",
        rule: "outdated",
        page,
        line,
        sentence: text,
        message:
          "Its message was replaced or retired, or has expired. `bethink wiki compile` mends the page.",
      }),
    ),
  ];
  const findings = found.map(
    (each): Finding => (WARNING_ONLY_RULES.includes(each.rule) ? { ...each, severity: "warning" } : each),
  );
  return {
    ok: !findings.some(blocks),
    pages: pages.length,
    sentences: sentences.length,
    findings: worstFirst(findings),
    notices: compared?.notices ?? [],
  };
}

async function checkIndexAndSources(vaultState: VaultState): Promise<Finding[]> {
  const { files, sources } = vaultState;
  const resolve = linkResolver(files);
  const { missing } = surveyRaw(vaultState);
  return [
    ...linksIn(await files.read(INDEX))
      .filter(({ target }) => !resolve(target))
      .map(
        ({ written }): Finding => ({
          severity: "error",
          rule: "link",
          page: INDEX,
          message: `${written} leads to no page.`,
        }),
      ),
    ...[...sources.values()]
      .filter((source) => !files.has(textPath(source)))
      .map(
        (source): Finding => ({
          severity: "error",
          rule: "source",
          page: textPath(source),
          message: "A source's text is missing. Restore it with git.",
        }),
      ),
    ...missing.map(
      ({ raw }): Finding => ({
        severity: "warning",
        rule: "source",
        page: raw,
        message: "The original is gone, so the next compile withdraws what rests on it.",
      }),
    ),
  ];
}
