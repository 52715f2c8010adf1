import manifest from "../../../package.json" with { type: "json" };
import { JSON_LINES } from "../../app/wire.ts";
import { inputSchemaOf, type JsonSchema } from "../../core/json-schema.ts";
import { localFields, type Operation } from "../../operations/operation.ts";

const FAILURE: JsonSchema = {
  type: "object",
  required: ["error"],
  properties: {
    error: {
      type: "object",
      required: ["code", "message"],
      properties: { code: { type: "string" }, message: { type: "string" }, run: { type: "string" } },
    },
  },
};

const FAILURES = {
  400: "The input is wrong.",
  401: "The key is missing, unknown or revoked.",
  403: "The key may not do this.",
  404: "What it names does not exist.",
  409: "It disagrees with what is stored.",
  413: "The request is too large.",
  429: "Too many requests. See Retry-After.",
  503: "The store or a model cannot be had now.",
};

const ACCEPTED = {
  description: "The run is queued for a worker, or else is waiting or held.",
  content: json({
    type: "object",
    properties: { run: { type: "string" }, status: { type: "string" }, ...FAILURE.properties },
  }),
};

export function openApiOf(operations: readonly Operation[]): object {
  return {
    openapi: "3.1.0",
    info: { title: "bethink", summary: manifest.description, version: manifest.version },
    security: [{ key: [] }],
    paths: Object.fromEntries(
      operations.map((operation) => [`/v1/${operation.name}`, { post: describe(operation) }]),
    ),
    components: {
      securitySchemes: { key: { type: "http", scheme: "bearer" } },
      schemas: { Failure: FAILURE },
      responses: {
        202: ACCEPTED,
        ...Object.fromEntries(
          Object.entries(FAILURES).map(([status, description]) => [
            status,
            { description, content: json({ $ref: "#/components/schemas/Failure" }) },
          ]),
        ),
      },
    },
  };
}

function describe(operation: Operation): object {
  const { name, description, access } = operation;
  const headers = [
    ...(access === "write" && "scope" in operation.input.shape ? ["Idempotency-Key"] : []),
    ...("maxTokens" in operation.input.shape ? ["Prefer"] : []),
  ];
  return {
    operationId: name,
    description: `${description} Needs ${access} access.`,
    parameters: headers.map((header) => ({ name: header, in: "header", schema: { type: "string" } })),
    requestBody: { required: true, content: json(buildRemoteSchema(operation)) },
    responses: {
      200: {
        description: "What the library returns.",
        content: name === "export" ? { [JSON_LINES]: {} } : json({}),
      },
      202: { $ref: "#/components/responses/202" },
      ...Object.fromEntries(
        Object.keys(FAILURES).map((status) => [status, { $ref: `#/components/responses/${status}` }]),
      ),
    },
  };
}

function buildRemoteSchema(operation: Operation): JsonSchema {
  const { properties = {}, ...schema } = inputSchemaOf(operation.input);
  const offered = Object.entries(properties).filter(([field]) => !localFields(operation).includes(field));
  return { ...schema, properties: Object.fromEntries(offered) };
}

function json(schema: JsonSchema): object {
  return { "application/json": { schema } };
}
