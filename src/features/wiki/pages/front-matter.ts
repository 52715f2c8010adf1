import { Document, isMap, parseDocument } from "yaml";

const FRONT_MATTER = /^---\n((?:.*\n)*?)---(?:\n|$)/;

export function splitPage(text: string): { head: string; yaml: string; body: string } {
  const [head = "", yaml = ""] = FRONT_MATTER.exec(text) ?? [];
  return { head, yaml, body: text.slice(head.length) };
}

/** Front matter that is missing, or is not a YAML mapping, has no fields. */
export function fieldsOf(text: string): Record<string, unknown> {
  try {
    return parseFrontMatter(text)?.toJS() ?? {};
  } catch (error) {
    // A YAML alias is unresolved, or expands without limit.
    if (error instanceof ReferenceError) return {};
    throw error;
  }
}

/**
 * Sets these fields, and keeps the others with their order and comments. Broken front matter is left alone.
 */
export function withFields(text: string, fields: Record<string, unknown>): string {
  const { head, body } = splitPage(text);
  const document = head === "" ? new Document({}) : parseFrontMatter(text);
  const changes = Object.entries(fields).filter(
    ([name, value]) => value !== undefined && document?.get(name) !== value,
  );
  if (!document || changes.length === 0) return text;
  for (const [name, value] of changes) document.set(name, value);
  const yaml = document.toString({ lineWidth: 0, flowCollectionPadding: false });
  return `---\n${yaml}---\n${head === "" ? "\n" : ""}${body}`;
}

function parseFrontMatter(text: string): Document | undefined {
  const document = parseDocument(splitPage(text).yaml);
  return document.errors.length === 0 && isMap(document.contents) ? document : undefined;
}
