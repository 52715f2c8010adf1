import { basename, dirname, isAbsolute } from "node:path";
import { fingerprint } from "../../core/digest.ts";
import { BethinkError, messageOf } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { asUtf8, decode } from "../encoding.ts";
import { readWhole } from "../files.ts";
import { parseJson } from "../json.ts";
import { unlessPacked } from "./archives.ts";
import { matchColumn } from "./columns.ts";
import type { DateOrder } from "./date-order.ts";
import { withDatesSettled } from "./dates.ts";
import { type Entry, isFields } from "./entry.ts";
import { type ImportedFile, withMembers } from "./files.ts";
import { jsonItems, readLines } from "./json-items.ts";
import { findOrdersOfNames, isNote, readNotes } from "./notes.ts";
import { type Origin, readEntries } from "./recognise.ts";
import { SLACK_DAY, slackNames } from "./slack.ts";
import { isWhatsAppChat, readWhatsAppChat } from "./whatsapp.ts";

const HEAD_BYTES = 32 * 1024;
const RECORDS = /\.(jsonl?|ndjson|csv|tsv)$/i;
const CONVERSATIONS = /^conversations(-\d+)?\.json$/;
const CLAUDE_ACCOUNT = /(^|[\\/])(projects|memories)([\\/][\w-]+)?\.json$/;
/** The files of a product's export that describe the account, or repeat its conversations. */
const BOOKKEEPING =
  /^((org_)?users?|message_feedback|shared_conversations|model_comparisons|login_history|channels|groups|dms|mpims|integration_logs)\.json$|^chat\.html$/;
const SLACK_MEMBERS = /^(org_)?users\.json$/;

/** A line of bethink's own export, which is imported unchanged. */
export type Verbatim = { place: string; exported: unknown };

export interface ReadOptions {
  /** How to read a date such as 03/04/2026, if the file's other dates do not show it. */
  dates?: DateOrder;
  /** The encoding of files that have no byte order mark. By default it is told from their bytes. */
  encoding?: string;
  /** Told of each file that is not UTF-8. */
  onEncoding?(encoding: string): void;
}

/** Every record of a file, folder or zip archive, as a stream. */
export function readImport(path: string, options: ReadOptions): AsyncGenerator<Entry | Verbatim> {
  return withMembers(path, (members, isCollection) =>
    isCollection ? readAll(members, options) : readOne(members[0], {}, options),
  );
}

export function readImportStream(
  bytes: AsyncIterable<Buffer>,
  name: string,
  options: ReadOptions,
): AsyncGenerator<Entry | Verbatim> {
  return readOne({ name, id: name, modified: new Date(), bytes: () => bytes }, {}, options);
}

/** One file that cannot be read does not stop the others. */
async function* readAll(members: ImportedFile[], options: ReadOptions): AsyncGenerator<Entry> {
  const describing = members.filter(
    ({ name }) => basename(name) === "user.json" || SLACK_MEMBERS.test(basename(name)),
  );
  const origins = new Map<string, Origin>();
  const orders = findOrdersOfNames(members.map(({ name }) => name));
  const chosen = chooseMembers(members);
  for (const member of chosen) {
    const { name: place } = member;
    if (!isNote(place) && !RECORDS.test(place)) {
      yield { place, skip: "It is not Markdown, text, JSON or CSV." };
      continue;
    }
    const folder = dirname(place);
    const origin = origins.get(folder) ?? (await findOrigin(folder, describing));
    origins.set(folder, origin);
    try {
      for await (const entry of readOne(member, origin, {
        ...options,
        dates: options.dates ?? orders.get(place),
      })) {
        if ("exported" in entry)
          throw new BethinkError("invalid", "It is a bethink export. Import it by itself.");
        yield entry;
      }
    } catch (error) {
      yield { place, fault: messageOf(error) };
    }
  }
  yield* reportOthers(members, new Set(chosen));
}

/** One entry stands for all the uploads and other files that lie beside an export's conversations. */
function reportOthers(members: ImportedFile[], chosen: Set<ImportedFile>): Entry[] {
  const others = members.filter((member) => !chosen.has(member) && !BOOKKEEPING.test(basename(member.name)));
  if (others.length === 0) return [];
  return [
    {
      place: others[0].name,
      skip: `Files beside the conversations, such as this one, that were not read: ${others.length}.`,
    },
  ];
}

/** Beside its conversations, a product's export has uploads and files about the account. Only Claude's hold memories. */
function chooseMembers(members: ImportedFile[]): ImportedFile[] {
  const named = (pattern: RegExp): ImportedFile[] =>
    members.filter(({ name }) => pattern.test(basename(name)));
  const isSlack = named(SLACK_MEMBERS).length > 0 && named(/^(channels|groups|dms)\.json$/).length > 0;
  const chats = named(isSlack ? SLACK_DAY : CONVERSATIONS);
  if (chats.length === 0) return members;
  return isSlack ? chats : [...chats, ...members.filter(({ name }) => CLAUDE_ACCOUNT.test(name))];
}

/** ChatGPT names its user in a file beside the conversations, and Slack its members in one above the channels. */
async function findOrigin(folder: string, files: ImportedFile[]): Promise<Origin> {
  async function read(pattern: RegExp, within: string): Promise<unknown> {
    const file = files.find(({ name }) => pattern.test(basename(name)) && dirname(name) === within);
    return file && readJson(file).catch(() => undefined);
  }
  const user = await read(/^user\.json$/, folder);
  const names = slackNames(await read(SLACK_MEMBERS, dirname(folder)));
  return isFields(user) && typeof user.id === "string" ? { account: user.id, names } : { names };
}

async function readJson({ name, bytes }: ImportedFile): Promise<unknown> {
  return parseJson(decode(await readWhole(bytes(), name, LIMITS.recordMegabytes), name), name);
}

async function* readOne(
  member: ImportedFile,
  origin: Origin,
  options: ReadOptions,
): AsyncGenerator<Entry | Verbatim> {
  const { name } = member;
  const decoding = { declared: options.encoding, onEncoding: options.onEncoding };
  const { head, bytes } = await withHead(asUtf8(unlessPacked(member.bytes(), name), name, decoding));
  if (head.includes("\0"))
    throw new BethinkError("invalid", `${name} is not text: it has zero bytes. Save the file as UTF-8.`);
  if (!isNote(name) && /^\s*\{[^\n]*"type": ?"bethink-export"/.test(head))
    return yield* readExport(bytes, name);
  yield* withDatesSettled(readByKind({ ...member, bytes: () => bytes }, head, origin), options.dates);
}

/** `head` is the start of the file. */
async function* readByKind(member: ImportedFile, head: string, origin: Origin): AsyncGenerator<Entry> {
  const { name, id, bytes } = member;
  const isChat = (/\.txt$/i.test(name) || !/\.\w+$/.test(name)) && isWhatsAppChat(head, name);
  const isTable = /\.txt$/i.test(name) && beginsAsTable(head);
  if (!isChat && !isTable && isNote(name)) return yield* readNotes(member);
  if (head.trim() === "") return;
  const isJson = /\.(jsonl|ndjson)$/i.test(name) || (/^\s*[[{]/.test(head) && !/\.[ct]sv$/i.test(name));
  const readItems = isJson ? jsonItems : (await import("./table-items.ts")).tableItems;
  const entries = isChat
    ? readWhatsAppChat(bytes(), name)
    : readEntries(readItems(bytes(), name, head), name, origin);
  const file = isAbsolute(id) ? fingerprint(id) : undefined;
  for await (const entry of entries)
    yield "message" in entry ? { ...entry, message: { ...entry.message, file } } : entry;
}

/** Excel gives the extension .txt to a table that it saves with tabs. */
function beginsAsTable(head: string): boolean {
  const [header, row = ""] = head.split(/\r\n|\n|\r/, 2);
  return ["\t", ",", ";"].some((delimiter) => {
    const names = header.split(delimiter);
    const fields = new Set(names.flatMap((name) => matchColumn(name)?.field ?? []));
    const isHeader = fields.has("text") && (delimiter === "\t" ? names.length : fields.size) > 1;
    return isHeader && row.includes(delimiter);
  });
}

async function* readExport(bytes: AsyncIterable<Buffer>, name: string): AsyncGenerator<Verbatim> {
  for await (const item of readLines(bytes, name)) {
    if ("fault" in item) throw new BethinkError("invalid", `${item.place}: ${item.fault}`);
    yield { place: item.place, exported: item.value };
  }
}

/** The start of a stream as text, and the stream again. */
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
  async function* bytes(): AsyncGenerator<Buffer> {
    yield start;
    yield* { [Symbol.asyncIterator]: () => rest };
  }
  return { head: start.toString(), bytes: bytes() };
}
