import { basename, dirname, isAbsolute } from "node:path";
import { fingerprint } from "../../core/digest.ts";
import { BethinkError, messageOf } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { readWhole } from "../files.ts";
import { decodeText, parseJson } from "../json.ts";
import type { Entry, Item } from "./entry.ts";
import { type ImportedFile, withMembers } from "./files.ts";
import { isNote, readNotes } from "./notes.ts";
import { type Origin, readEntries } from "./recognise.ts";

const HEAD_BYTES = 32 * 1024;
const BYTE_ORDER_MARK = Buffer.from("\ufeff");
const RECORDS = /\.(jsonl?|ndjson|csv|tsv)$/i;
const CONVERSATIONS = /^conversations(-\d+)?\.json$/;

/** A line of bethink's own export, which is imported unchanged. */
export type Verbatim = { place: string; exported: unknown };

/** Every record of a file, folder or zip archive, as a stream. */
export function readImport(path: string): AsyncGenerator<Entry | Verbatim> {
  return withMembers(path, (members, isCollection) =>
    isCollection ? readAll(members) : readOne(members[0], {}),
  );
}

export function readImportStream(
  bytes: AsyncIterable<Buffer>,
  name: string,
): AsyncGenerator<Entry | Verbatim> {
  return readOne({ name, id: name, modified: new Date(), bytes: () => bytes }, {});
}

/** One file that cannot be read does not stop the others. */
async function* readAll(members: ImportedFile[]): AsyncGenerator<Entry> {
  const chats = members.filter(({ name }) => CONVERSATIONS.test(basename(name)));
  const origins = new Map<string, Origin>();
  for (const member of chats.length > 0 ? chats : members) {
    const { name: place } = member;
    if (!isNote(place) && !RECORDS.test(place)) {
      yield { place, skip: "It is not Markdown, text, JSON or CSV." };
      continue;
    }
    const folder = dirname(place);
    origins.set(folder, origins.get(folder) ?? (await findOrigin(folder, members)));
    try {
      for await (const entry of readOne(member, origins.get(folder) as Origin)) {
        if ("exported" in entry)
          throw new BethinkError("invalid", "It is a bethink export. Import it by itself.");
        yield entry;
      }
    } catch (error) {
      yield { place, fault: messageOf(error) };
    }
  }
}

/** A ChatGPT export names its user in a file beside the conversations. */
async function findOrigin(folder: string, members: ImportedFile[]): Promise<Origin> {
  const user = members.find(({ name }) => basename(name) === "user.json" && dirname(name) === folder);
  const [read] = await Promise.allSettled([user && readJson(user)]);
  const id = read.status === "fulfilled" ? (read.value as { id?: unknown } | undefined)?.id : undefined;
  return typeof id === "string" ? { account: id } : {};
}

async function readJson({ name, bytes }: ImportedFile): Promise<unknown> {
  return parseJson(decodeText(await readWhole(bytes(), name, LIMITS.recordMegabytes), name), name);
}

async function* readOne(member: ImportedFile, origin: Origin): AsyncGenerator<Entry | Verbatim> {
  const { name } = member;
  if (isNote(name)) return yield* readNotes(member);
  const { head, bytes } = await withHead(member.bytes());
  if (head.includes("\0"))
    throw new BethinkError(
      "invalid",
      `${name} is not UTF-8 text: it has zero bytes. Save the file as UTF-8.`,
    );
  if (head.trim() === "") return;
  const isJson = /^\s*[[{]/.test(head) && !/\.[ct]sv$/i.test(name);
  const items =
    isJson || /\.(jsonl|ndjson)$/i.test(name)
      ? (await import("./json-items.ts")).jsonItems(bytes, name, head.trimStart())
      : (await import("./table-items.ts")).tableItems(bytes, name, head);
  if (/^\s*\{[^\n]*"type": ?"bethink-export"/.test(head)) return yield* verbatim(items);
  const file = isAbsolute(member.id) ? fingerprint(member.id) : undefined;
  for await (const entry of readEntries(items, name, origin)) {
    yield "message" in entry ? { ...entry, message: { ...entry.message, file } } : entry;
  }
}

async function* verbatim(items: AsyncIterable<Item>): AsyncGenerator<Verbatim> {
  for await (const item of items) {
    if ("fault" in item) throw new BethinkError("invalid", `${item.place}: ${item.fault}`);
    yield { place: item.place, exported: item.value };
  }
}

/** The start of a stream as text, and the stream again, less any byte order mark. */
async function withHead(
  stream: AsyncIterable<Buffer>,
): Promise<{ head: string; bytes: AsyncIterable<Buffer> }> {
  const rest = stream[Symbol.asyncIterator]();
  let start = Buffer.alloc(0);
  // A pipe may be slow, so a few lines are enough.
  while (start.length < HEAD_BYTES && start.toString("latin1").split("\n").length < 25) {
    const next = await rest.next();
    if (next.done) break;
    start = Buffer.concat([start, next.value]);
  }
  if (start.subarray(0, 3).equals(BYTE_ORDER_MARK)) start = start.subarray(3);
  async function* bytes(): AsyncGenerator<Buffer> {
    yield start;
    yield* { [Symbol.asyncIterator]: () => rest };
  }
  return { head: start.toString(), bytes: bytes() };
}
