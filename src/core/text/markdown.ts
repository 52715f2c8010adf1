/** Formats a list item on one line, so that its text cannot pass for a second item. */
export function listItem(text: string): string {
  return `- ${text.replace(/\s+/g, " ").trim()}`;
}

/** A section for an AGENTS.md, or nothing if there are no items. */
export function markdownSection(heading: string, items: string[]): string {
  return items.length > 0
    ? `## ${heading}\n\n${items.map((item) => listItem(escapeMarkdown(item))).join("\n")}\n`
    : "";
}

/** Code spans stay as they are. Outside them nothing becomes a tag, a link, an image or a block. */
function escapeMarkdown(text: string): string {
  return text
    .replace(/(?<!`)(`+)(?!`)[\s\S]*?(?<!`)\1(?!`)|([\\<[`])/g, (whole, _fence, mark) =>
      mark ? `\\${mark}` : whole,
    )
    .replace(/^\s*(\d*)([#>~+*-]|(?<=\d)[.)](?=\s))/, (whole, digits, mark) =>
      digits && !".)".includes(mark) ? whole : `${digits}\\${mark}`,
    );
}
