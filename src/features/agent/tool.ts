import type * as z from "zod/mini";
import { BethinkError, type ErrorCode } from "../../core/errors.ts";
import { inputSchemaOf } from "../../core/json-schema.ts";
import { portableSchema, withoutBlanks } from "../../core/tool-input.ts";
import { validate } from "../../core/validate.ts";
import { parseJson } from "../../formats/json.ts";
import type { ToolCall, ToolDescription } from "../../models/chat/types.ts";

export interface ToolResult {
  text: string;
  /** Set by a tool that ends the loop, such as `finish`. */
  ends?: boolean;
  /** Set when the call was a mistake of the model's, and changed nothing. */
  mistake?: boolean;
}

export interface Tool extends ToolDescription {
  /** Throws a `BethinkError` for a call that the model can put right. Any other failure is an outage. */
  run(input: unknown): Promise<string | ToolResult>;
}

const MISTAKES: ErrorCode[] = ["invalid", "not_found", "conflict", "forbidden"];

/** A tool whose input is checked against a schema. */
export function tool<Input extends z.ZodMiniObject>(definition: {
  name: string;
  description: string;
  input: Input;
  run(input: z.output<Input>): string | ToolResult | Promise<string | ToolResult>;
}): Tool {
  const { name, description, input, run } = definition;
  const exact = inputSchemaOf(input);
  return {
    name,
    description,
    parameters: portableSchema(exact),
    run: async (given) => run(validate(input, withoutBlanks(given, exact), `The input of ${name}`)),
  };
}

/** A model's mistake comes back as a result that it can act on. An outage is thrown. */
export async function callTool(tools: Tool[], call: Pick<ToolCall, "name" | "input">): Promise<ToolResult> {
  try {
    const called = tools.find(({ name }) => name === call.name);
    if (!called) {
      const names = tools.map(({ name }) => name).join(", ");
      throw new BethinkError(
        "not_found",
        `There is no tool ${JSON.stringify(call.name)}. The tools are: ${names}.`,
      );
    }
    const result = await called.run(
      parseJson(call.input.trim() || "{}", `The input of ${call.name} is not JSON`),
    );
    return typeof result === "string" ? { text: result } : result;
  } catch (error) {
    if (!(error instanceof BethinkError && MISTAKES.includes(error.code))) throw error;
    return { text: `Error: ${error.message}`, mistake: true };
  }
}
