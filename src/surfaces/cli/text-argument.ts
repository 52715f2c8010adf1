import { UsageError } from "../../operations/command.ts";

/** Reads stdin for a lone "-", or for no text in a pipeline. Any other text is returned as it is. */
export async function readText(text: string | undefined): Promise<string> {
  if (text === undefined && process.stdin.isTTY) throw new UsageError("give the text, or - to read stdin");
  if (text !== undefined && text !== "-") return text;
  const { buffer } = await import("node:stream/consumers");
  const { decode } = await import("../../formats/encoding.ts");
  return decode(await buffer(process.stdin), "stdin").replace(/\r?\n$/, "");
}
