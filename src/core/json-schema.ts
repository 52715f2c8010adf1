import * as z from "zod/mini";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** Upper bounds below this are kept, because they stop a small model whose output follows the schema. */
const LARGE_BOUND = 100;

/** The JSON Schema of the input, without string lengths and large upper bounds, which only distract. */
export function inputSchemaOf(schema: z.ZodMiniObject): JsonSchema {
  const { $schema: _dialect, ...described } = z.toJSONSchema(schema, {
    io: "input",
    unrepresentable: "any",
    override({ jsonSchema }) {
      for (const bound of ["minLength", "maxLength"]) delete jsonSchema[bound];
      for (const bound of ["maxItems", "maximum"])
        if (Number(jsonSchema[bound]) >= LARGE_BOUND) delete jsonSchema[bound];
    },
  });
  return described;
}
