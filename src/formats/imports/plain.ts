import { type Entry, type Fields, isFields, type RawMessage, textIn, timeIn } from "./entry.ts";

/** What people call each field, best first, in lower case and without separators. */
const NAMES = {
  text: ["text", "content", "message", "body", "memory", "note", "msg", "utterance"],
  speaker: ["speaker", "author", "sender", "from", "username", "name", "role", "user"],
  at: ["at", "timestamp", "createdat", "datetime", "sentat", "created", "date", "time", "ts"],
  thread: [
    "thread",
    "threadid",
    "conversationid",
    "conversation",
    "chatid",
    "sessionid",
    "session",
    "channel",
  ],
  scope: ["scope"],
  ...Object.fromEntries(
    ["ref", "kind", "tags", "pinned", "expires", "sources", "metadata"].map((name) => [name, [name]]),
  ),
};

const plainName = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

export function namesText(column: string): boolean {
  return NAMES.text.includes(plainName(column));
}

/** Reads a record of no known product. Unrecognised fields are kept as metadata. */
export function plainEntries(row: Fields, place: string): Entry[] {
  const unused = new Map(
    Object.entries(row).filter(([name, value]) => namesText(name) || (value !== null && value !== "")),
  );
  function take(names: string[]): unknown {
    const columns = names.flatMap((name) =>
      [...unused.keys()].filter((column) => plainName(column) === name),
    );
    const value = unused.get(columns[0]);
    unused.delete(columns[0]);
    return value;
  }
  const { text, scope, ...given } = Object.fromEntries(
    Object.entries(NAMES).map(([field, names]) => [field, take(names)]),
  );
  if (text === undefined) {
    const fields = Object.keys(row).slice(0, 8).join(", ");
    return [
      { place, fault: `It has no field for its text, such as "text" or "content". It has: ${fields}.` },
    ];
  }
  const clock =
    /^\d\d?:\d\d/.test(String([...unused].find(([name]) => plainName(name) === "time")?.[1])) &&
    take(["time"]);
  const own =
    given.metadata === undefined || isFields(given.metadata) ? given.metadata : { metadata: given.metadata };
  const message: RawMessage = {
    ...given,
    text: text === null || Array.isArray(text) ? textIn(text) : text,
    speaker: isFields(given.speaker) ? (given.speaker.name ?? given.speaker.role) : given.speaker,
    at: clock && !String(given.at).includes(":") ? `${given.at} ${clock}` : timeIn(given.at),
    tags:
      typeof given.tags === "string"
        ? given.tags
            .split(/[,;]/)
            .map((tag) => tag.trim())
            .filter(Boolean)
        : given.tags,
    pinned: typeof given.pinned === "string" ? /^(true|yes|1)$/i.test(given.pinned) : given.pinned,
    metadata: { ...Object.fromEntries(unused), ...own },
  };
  return [{ place, message, owner: scope === undefined ? undefined : { scope: String(scope) } }];
}
