import { parse as parseToml } from "smol-toml";
import { isMap, isScalar, isSeq, parseDocument } from "yaml";

/** The block must open with a field or a comment, so that prose between two rules is not taken for one. */
const FRONT_MATTER =
  /^\n*---[ \t]*\n+((?:[\p{L}\p{N}_"'][^:\n]*:|#[^\n]*\n[^:]{1,500}:).{0,20000}?\n)(?:---|\.\.\.)[ \t]*(?:\n|$)/su;
/** Hugo and Zola write it in TOML. */
const TOML_FRONT_MATTER = /^\n*\+{3}[ \t]*\n(.{0,20000}?\n)\+{3}[ \t]*(?:\n|$)/s;
/** YAML would take a link or a template's placeholder for a nested collection. */
const UNQUOTED_MARKUP = /^[^:\n]+: +(?:\[\[|\{\{)/;

/** Each field's value as it was written, by its name in lower case. */
export type Properties = Map<string, string | string[]>;

/** Splits Markdown whose lines end in "\n". `yaml` is empty if there is no front matter. */
export function splitFrontMatter(markdown: string): { yaml: string; body: string } {
  const [head = "", yaml = ""] = FRONT_MATTER.exec(markdown) ?? tomlAsYaml(markdown) ?? [];
  return { yaml, body: markdown.slice(head.length) };
}

/** A block that is not valid TOML is left in the body. */
function tomlAsYaml(markdown: string): [head: string, yaml: string] | undefined {
  const [head, toml] = TOML_FRONT_MATTER.exec(markdown) ?? [];
  if (!head) return undefined;
  try {
    const fields = Object.entries(parseToml(toml));
    return [head, fields.map(([name, value]) => `${name}: ${JSON.stringify(value)}\n`).join("")];
  } catch {
    return undefined;
  }
}

/** People type front matter, and often break it, so each field is parsed by itself. Nested fields are left out. */
export function parseProperties(yaml: string): Properties {
  return new Map(yaml.split(/\n(?=[^\s#\]-])/).flatMap(parseField));
}

function parseField(source: string): [string, string | string[]][] {
  const { contents, errors } = parseDocument(source, { schema: "failsafe", prettyErrors: false });
  if (errors.length > 0 || !isMap(contents) || UNQUOTED_MARKUP.test(source)) {
    // The usual mistake is a colon in an unquoted value.
    const [, name, value] = /^([^:\n]+):(.*)/.exec(source) ?? [];
    return name ? [[name.trim().toLowerCase(), value.trim()]] : [];
  }
  return contents.items.map(({ key, value }) => [
    String(key).toLowerCase(),
    isSeq(value) ? value.items.map(scalarText).filter(Boolean) : scalarText(value),
  ]);
}

function scalarText(node: unknown): string {
  return isScalar(node) ? String(node.value ?? "").trim() : "";
}

/** The value of a field that is not a list, unless it is empty. */
export function scalarUnder(properties: Properties, name: string): string | undefined {
  const value = properties.get(name);
  return typeof value === "string" && value !== "" ? value : undefined;
}

/** The values of fields that are each a list, or one line with commas. */
export function listedUnder(properties: Properties, ...names: string[]): string[] {
  return names
    .map((name) => properties.get(name) ?? [])
    .flatMap((value) => (typeof value === "string" ? value.split(",") : value))
    .map((value) => value.trim())
    .filter(Boolean);
}
