/** A message as a reader found it. Its fields are checked later, so they may be anything. */
export type RawMessage = Record<string, unknown>;

/** A message's owner, if its file names one: a scope, or the folder that a coding agent worked in. */
export type Owner = { scope: string } | { folder: string };

/** The names of the columns or fields that a message's text, speaker and time were taken from. */
export type Columns = Partial<Record<"text" | "speaker" | "at", string>>;

/** What became of one record of a file. `place` is how a person finds it: "chat.csv line 7". */
export type Entry = { place: string } & (
  | { message: RawMessage; owner?: Owner; columns?: Columns }
  /** The record holds nothing to remember. */
  | { skip: string }
  /** The record is malformed. */
  | { fault: string }
);

/** One JSON value of a file, or one row of a table. An object that is not in a list or on a line is `outermost`. */
export type Item = { place: string } & ({ value: unknown; outermost?: boolean } | { fault: string });

export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return value?.constructor === Object;
}

/** The types of the content blocks that chat APIs give for what is said. */
const BLOCK = /^((input_|output_)?text)?$/;
const NOT_SAID = /think|reason|tool|function/;

/** Text, or the text of a list of parts: content blocks, which are paragraphs, or the styled runs of one text. */
export function textIn(content: unknown): string {
  if (typeof content === "string") return content;
  if (!Array.isArray(content)) return "";
  const parts = content
    .map((part): Fields => (isFields(part) ? part : { text: part }))
    .filter(
      ({ type, text, thought }) => text && typeof text === "string" && !thought && !NOT_SAID.test(`${type}`),
    );
  const texts = parts.map(({ type, text, href }) =>
    typeof href === "string" ? `${text} (${href})` : type === "strikethrough" ? `~~${text}~~` : text,
  );
  return texts.join(parts.every(({ type }) => BLOCK.test(`${type ?? ""}`)) ? "\n\n" : "");
}

/** Marks the words of someone other than a message's speaker. */
export function quoteForwarded(text: string, author: unknown): string {
  return `Forwarded${author ? ` from ${author}` : ""}:\n${text.replace(/^/gm, "> ")}`;
}

/** One `skip` entry that counts a conversation's hidden, tool, abandoned and textless messages. */
export function noise(place: string, count: number): Entry[] {
  return count > 0 ? [{ place, skip: `Hidden, tool, abandoned or textless messages: ${count}.` }] : [];
}

/** The node `last` and its ancestors, oldest first: the branch of an edited conversation that ends there. */
export function branchTo<Node>(last: Node | undefined, parents: Map<Node, Node | undefined>): Node[] {
  const branch = new Set<Node>();
  for (
    let node = last;
    node !== undefined && parents.has(node) && !branch.has(node);
    node = parents.get(node)
  )
    branch.add(node);
  return [...branch].reverse();
}
