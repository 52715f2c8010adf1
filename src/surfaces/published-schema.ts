type Fields = Record<string, unknown>;

/** A Standard Schema, which is how both the MCP SDK and the AI SDK take a tool's input. */
export interface PublishedSchema {
  "~standard": {
    version: 1;
    vendor: string;
    types?: { input: Fields; output: Fields };
    validate(value: unknown): { value: Fields };
    jsonSchema: { input(): Fields; output(): Fields };
  };
}

/** Gives the SDK a schema to publish without validating against it, since each tool parses its own input. */
export function publishSchema(schema: () => Fields): PublishedSchema {
  return {
    "~standard": {
      version: 1,
      vendor: "bethink",
      validate: (value) => ({ value: value as Fields }),
      jsonSchema: { input: schema, output: schema },
    },
  };
}
