/** The marks by which each kind of plain text shows its headings and its literal blocks. */

export interface Markup {
  /** Matches a line that is a heading. The length of the first group is its level, and the second is its text. */
  heading?: RegExp;
  /** Matches a line that gives the document's title. */
  title?: RegExp;
  /** If this line opens a literal block, gives a test for the line that closes it. */
  closerOf?(line: string): ((line: string) => boolean) | undefined;
  /** Matches a line after which all that is indented further is literal. */
  literalLead?: RegExp;
}

const PLAIN: Markup = {
  closerOf: (line) => (/^\s*```[^`]*$/.test(line) ? (other) => /^\s*```+$/.test(other) : undefined),
  literalLead: /^\s*\.\. (?:code|code-block|sourcecode|math|parsed-literal|csv-table)::|^(?!\s*\.\. ).*::$/,
};

const ASCIIDOC: Markup = {
  heading: /^(={1,6}) +(\S.*)/,
  closerOf: (line) =>
    /^(?:-{4,}|\.{4,}|\+{4,})$/.test(line) ? (other) => other === line : PLAIN.closerOf?.(line),
};

const ORG: Markup = {
  heading: /^(\*+) +(\S.*)/,
  title: /^#\+title: +(.+)/im,
  closerOf: (line) =>
    /^\s*#\+begin_(?:src|example|verse|export)\b/i.test(line)
      ? (other) => /^\s*#\+end_/i.test(other)
      : undefined,
};

/** In data, logs and programs, every line break matters. */
const LINE_BY_LINE = new Set(
  `csv tsv psv log out json jsonl ndjson yaml yml toml ini cfg conf properties env xml sql diff patch ics vcf
   sh bash zsh ps1 bat py rb pl php lua r js mjs cjs jsx ts tsx css c h cc cpp hpp cs go rs java kt swift tf`.split(
    /\s+/,
  ),
);

/** Returns undefined for a file whose lines must all stay as they are. */
export function markupFor(name: string): Markup | undefined {
  // A log gains a number when it is rotated, and a vault's copy of a text file gains ".txt".
  const extension = /\.(\w+)$/.exec(name.toLowerCase().replace(/(?:[.-]\d+)*(?:\.txt)?$/, ""))?.[1] ?? "";
  if (LINE_BY_LINE.has(extension)) return undefined;
  if (["adoc", "asciidoc"].includes(extension)) return ASCIIDOC;
  return extension === "org" ? ORG : PLAIN;
}
