/** A tool's input as models of every provider can be shown it, and as they fill it in. */
import type { JsonSchema } from "./json-schema.ts";

type Subschema = JsonSchema | boolean;

/** The keywords that Gemini knows for each type. It refuses a whole request that holds any other. */
const KEYWORDS: Record<string, string[]> = {
  string: ["pattern", "minLength", "maxLength"],
  number: ["minimum", "maximum"],
  integer: ["minimum", "maximum"],
  array: ["minItems", "maxItems"],
};

/**
 * Rewrites a schema in the part of JSON Schema that every provider accepts: one type for each value, no unions
 * or references, and only strings in an enum. What is left out must still be checked when the tool is called.
 */
export function portableSchema(root: JsonSchema): JsonSchema {
  function rewrite(given: Subschema | undefined, followed: string[]): JsonSchema {
    const { $ref, anyOf, oneOf, allOf, ...schema }: JsonSchema = typeof given === "object" ? given : {};
    if ($ref !== undefined) {
      // A type that contains itself cannot be written out, so its inner copy is left open.
      const target = followed.includes($ref) ? { type: "object" as const } : resolve(root, $ref);
      return rewrite({ ...target, ...schema }, [...followed, $ref]);
    }
    const { properties, required, items, description } = schema;
    const branches = (anyOf ?? oneOf ?? allOf ?? []).filter((branch) => branch.type !== "null");
    if (branches.length > 0 && !properties) {
      const chosen = merge(branches.map((branch) => rewrite(branch, followed)));
      return description === undefined ? chosen : { ...chosen, description };
    }
    const values = "const" in schema ? [schema.const] : schema.enum;
    const type = chooseType(schema, values?.[0]);
    const fields = Object.entries(properties ?? {}).map(([name, field]) => [name, rewrite(field, followed)]);
    const rewritten = {
      type,
      description,
      ...Object.fromEntries((KEYWORDS[type] ?? []).map((keyword) => [keyword, schema[keyword]])),
      ...(type === "string" && { enum: values?.filter((value) => typeof value === "string") }),
      ...(type === "array" && { items: rewrite([items].flat()[0], followed) }),
      ...(type === "object" && {
        properties: properties && Object.fromEntries(fields),
        required: required?.filter((name) => Object.hasOwn(properties ?? {}, name)),
      }),
    };
    return Object.fromEntries(Object.entries(rewritten).filter(([, value]) => value !== undefined));
  }
  return rewrite({ type: "object", ...root }, []);
}

function resolve(root: JsonSchema, reference: string): JsonSchema {
  const path = reference.split("/").slice(1);
  return path.reduce((schema, key) => (schema[key] ?? {}) as JsonSchema, root);
}

function chooseType({ type, properties, items }: JsonSchema, example: unknown): string {
  const stated = [type].flat().find((each) => each !== undefined && each !== "null");
  return stated ?? (properties ? "object" : items ? "array" : typeof (example ?? ""));
}

/** Makes one schema of a union's branches. Where their types differ, it is the branch that can say the most. */
function merge(branches: JsonSchema[]): JsonSchema {
  if (branches.every((branch) => branch.enum))
    return { type: "string", enum: branches.flatMap((branch) => branch.enum ?? []) };
  if (branches.every(({ properties }) => properties)) {
    const names = new Set(branches.flatMap(({ properties = {} }) => Object.keys(properties)));
    const fields = [...names].map((name) => [
      name,
      merge(branches.map(({ properties = {} }) => properties[name] as JsonSchema).filter(Boolean)),
    ]);
    const required = [...names].filter((name) => branches.every((branch) => branch.required?.includes(name)));
    return { type: "object", properties: Object.fromEntries(fields), required };
  }
  return branches.find(({ type }) => type === "array") ?? branches.filter((branch) => !branch.enum)[0];
}

/**
 * Removes the optional fields that a model filled with a blank, as OpenAI's models do in place of leaving them
 * out. A blank is null, an empty string, a list of nothing else, or false for a flag that can only be true.
 */
export function withoutBlanks(input: unknown, schema: Subschema | undefined): unknown {
  if (typeof schema !== "object" || typeof input !== "object" || input === null) return input;
  if (Array.isArray(input)) return input.map((item) => withoutBlanks(item, [schema.items].flat()[0]));
  const { properties = {}, required = [] } = schema;
  const kept = Object.entries(input).flatMap(([name, value]) => {
    if (!Object.hasOwn(properties, name)) return [[name, value]];
    const field = properties[name];
    const isUnsetFlag = value === false && typeof field === "object" && field.const === true;
    const isAbsent = !required.includes(name) && (isBlank(value) || isUnsetFlag);
    return isAbsent ? [] : [[name, withoutBlanks(value, field)]];
  });
  return Object.fromEntries(kept);
}

function isBlank(value: unknown): boolean {
  const isEmpty = (item: unknown): boolean => item === null || item === "";
  return Array.isArray(value) ? value.every(isEmpty) : isEmpty(value);
}
