/**
 * Edits of JSON with comments that touch no other character, so that a removal undoes an insertion exactly.
 * jsonc-parser's own `modify` formats the neighbouring lines anew.
 */
import {
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  type JSONPath,
  type Node,
  type ParseError,
  parseTree,
} from "jsonc-parser";

/** Returns undefined if there is nothing at the path. Throws if the text is not a JSON object. */
export function valueAt(text: string, path: JSONPath): unknown {
  const node = nodeAt(text, path);
  return node && structuredClone(getNodeValue(node));
}

/** Sets a property, or appends to a list if the path ends in -1. What is missing on the way is created. */
export function setAt(text: string, path: JSONPath, value: unknown): string {
  const existing = nodeAt(text, path);
  if (existing)
    return splice(text, existing.offset, endOf(existing), format(text, value, indentAt(text, existing)));
  const [parentPath, key] = [path.slice(0, -1), path[path.length - 1]];
  const parent = nodeAt(text, parentPath);
  if (!parent) return setAt(text, parentPath, key === -1 ? [value] : { [key]: value });
  if (parent.type !== (key === -1 ? "array" : "object"))
    throw new Error(`"${parentPath.join(".")}" is not ${key === -1 ? "a list" : "an object"}`);
  const last = parent.children?.at(-1);
  const indent = last ? indentAt(text, last) : indentAt(text, parent) + indentUnit(text);
  const member = `${indent}${key === -1 ? "" : `${JSON.stringify(key)}: `}${format(text, value, indent)}`;
  if (last) return splice(text, endOf(last), endOf(last), `,${member}`);
  const inside = parent.offset + 1;
  return splice(text, inside, inside, parent.length === 2 ? member + indentAt(text, parent) : member);
}

/** Removes a property or an item, with its comma. Comments stay. */
export function removeAt(text: string, path: JSONPath): string {
  const value = nodeAt(text, path);
  const member = value?.parent?.type === "property" ? value.parent : value;
  const parent = member?.parent;
  if (!member || !parent?.children) return text;
  const previous = parent.children[parent.children.indexOf(member) - 1];
  const comma = commaAfter(text, previous ?? member);
  const before = text.slice(0, member.offset).trimEnd();
  // The line break after a comment is what ends it.
  const start = /[,[{]$/.test(before) ? before.length : member.offset;
  if (previous && comma !== undefined) return splice(splice(text, start, endOf(member)), comma, comma + 1);
  const rest = splice(comma === undefined ? text : splice(text, comma, comma + 1), start, endOf(member));
  const closing = indentAt(text, parent);
  const isEmptied = start === parent.offset + 1 && text.slice(endOf(member), endOf(parent) - 1) === closing;
  return isEmptied ? splice(rest, start, start + closing.length) : rest;
}

function nodeAt(text: string, path: JSONPath): Node | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(text.replace(/^\uFEFF/, " "), errors, { allowTrailingComma: true });
  if (errors.length > 0 || root?.type !== "object") throw new Error("it is not a JSON object");
  return findNodeAtLocation(root, path);
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

/** A line break, and the indentation of the line on which a node starts. */
function indentAt(text: string, { offset }: Node): string {
  const line = text.slice(text.lastIndexOf("\n", offset) + 1, offset);
  return (text.includes("\r\n") ? "\r\n" : "\n") + /^[ \t]*/.exec(line)?.[0];
}

function indentUnit(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
}

function format(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, indentUnit(text)).replaceAll("\n", indent);
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}

function splice(text: string, start: number, end: number, inserted = ""): string {
  return text.slice(0, start) + inserted + text.slice(end);
}
