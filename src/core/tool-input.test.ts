import { expect, test } from "vitest";
import { portableSchema, withoutBlanks } from "./tool-input.ts";

const object = (properties, more = {}) => ({ type: "object", properties, ...more });

test.each([
  [{ type: "boolean", const: true }, { type: "boolean" }],
  [{ const: "all" }, { type: "string", enum: ["all"] }],
  [{ enum: [1, 2] }, { type: "number" }],
  [{ type: ["null", "string"], format: "uri" }, { type: "string" }],
  [
    { type: "number", exclusiveMinimum: 0, maximum: 1 },
    { type: "number", maximum: 1 },
  ],
  [{ type: "array" }, { type: "array", items: { type: "string" } }],
  [
    { anyOf: [{ type: "null" }, { type: "integer" }], description: "N." },
    { type: "integer", description: "N." },
  ],
  [{ oneOf: [{ const: "a" }, { const: "b" }] }, { type: "string", enum: ["a", "b"] }],
  [
    { oneOf: [object({ op: { const: "a" }, n: { type: "integer" } }), object({ op: { const: "b" } })] },
    object({ op: { type: "string", enum: ["a", "b"] }, n: { type: "integer" } }, { required: [] }),
  ],
  [{ $ref: "#/$defs/tree" }, object({ child: { type: "object" } })],
])("%j is shown as %j", (field, shown) => {
  const $defs = { tree: object({ child: { $ref: "#/$defs/tree" } }) };
  const schema = object({ field }, { $defs, required: ["field"], additionalProperties: false });
  expect(portableSchema(schema)).toEqual(object({ field: shown }, { required: ["field"] }));
});

test("only blanks in optional fields are removed, at any depth", () => {
  const row = object({ a: {}, b: {} }, { required: ["a"] });
  const schema = object({ rows: { items: row }, free: { type: "object" }, n: {}, on: {}, tags: {} });
  const input = { rows: [{ a: "", b: "" }], free: { x: null }, n: 0, on: false, tags: [""], unknown: "" };
  expect(withoutBlanks(input, schema)).toEqual({
    rows: [{ a: "" }],
    free: { x: null },
    n: 0,
    on: false,
    unknown: "",
  });
});
