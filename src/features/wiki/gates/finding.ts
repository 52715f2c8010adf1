/** Ordered from most to least severe. A warning does not block publishing. */
const SEVERITIES = ["critical", "error", "warning"] as const;

/** One thing that is wrong with a draft or a vault. */
export interface Finding {
  severity: (typeof SEVERITIES)[number];
  /** A short name for its kind, such as "uncited" or "contradicted". */
  rule: string;
  message: string;
  page?: string;
  line?: number;
  sentence?: string;
  /** What the source says. */
  evidence?: string;
}

export function duplicateFinding(page: string, other: string): Finding {
  const message = `It has the same subject as ${other}. Move its sentences there, with its name as an alias, and delete it.`;
  return { severity: "error", rule: "duplicate", page, message };
}

export function blocks({ severity }: Finding): boolean {
  return severity !== "warning";
}

export function worstFirst(findings: Finding[]): Finding[] {
  return findings.toSorted((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
}

export function describeFinding({ rule, message, page, sentence, evidence }: Finding): string {
  const lines = [
    `[${rule}] ${page ? `${page}: ` : ""}${message}`,
    sentence && `Sentence: ${sentence}`,
    evidence && `Source: ${evidence}`,
  ];
  return lines.filter(Boolean).join("\n   ");
}
