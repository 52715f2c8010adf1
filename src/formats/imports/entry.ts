/** A message as a reader found it. Its fields are checked later, so they may be anything. */
export type RawMessage = Record<string, unknown>;

/** A message's owner, if its file names one: a scope, or the folder that a coding agent worked in. */
export type Owner = { scope: string } | { folder: string };

/** What became of one record of a file. `place` is how a person finds it: "chat.csv line 7". */
export type Entry = { place: string } & (
  | { message: RawMessage; owner?: Owner }
  /** The record holds nothing to remember. */
  | { skip: string }
  /** The record is malformed. */
  | { fault: string }
);

/** One JSON value of a file, or one row of a table. */
export type Item = { place: string } & ({ value: unknown } | { fault: string });

export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return value?.constructor === Object;
}

/** Text, or the text parts of a list of content blocks. */
export function textIn(content: unknown): string {
  if (typeof content === "string") return content;
  if (!Array.isArray(content)) return "";
  const texts = content.map((part) => (isFields(part) && part.type === "text" ? part.text : part));
  return texts.filter((text) => typeof text === "string" && text !== "").join("\n\n");
}

/** Converts a Unix time in seconds or milliseconds to ISO 8601. Any other value is returned unchanged. */
export function timeIn(value: unknown): unknown {
  const digits = /^(\d{9,10}|\d{12,13})(\.\d+)?$/.exec(String(value))?.[1].length;
  return digits ? new Date(Number(value) * (digits > 10 ? 1 : 1000)).toISOString() : value;
}

/** One `skip` entry that counts a conversation's hidden, tool, abandoned and textless messages. */
export function noise(place: string, count: number): Entry[] {
  return count > 0 ? [{ place, skip: `Hidden, tool, abandoned or textless messages: ${count}.` }] : [];
}
