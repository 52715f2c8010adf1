/** Where things are in a vault, and what they may be called. */

export const FORMAT = 1;

export const STAMP = ".bethink/vault.json";
export const LEDGER = ".bethink/ledger.jsonl";
/** Lists the keys of the sources whose credentials are still in git's history. */
export const UNPURGED = ".bethink/unpurged";
export const REVIEWS = ".bethink/reviews/";
/** Holds what is local to one copy of a vault, and is never committed. */
export const PRIVATE = ".git/bethink/";
export const INSTRUCTIONS = "INSTRUCTIONS.md";
export const INDEX = "index.md";
export const LOG = "log.md";
export const RAW = "raw/";
export const ASSETS = "raw/assets/";
export const FEEDBACK = "raw/feedback/";
export const THREADS = "raw/threads/";
export const TEXT = "text/";
export const WIKI = "wiki/";
export const INBOX = "inbox/";

/** The paths that bethink reads or commits. Anything else in the folder belongs to the owner. */
export const MANAGED = [".bethink/", INSTRUCTIONS, INDEX, LOG, RAW, TEXT, WIKI, INBOX];

export const FOLDERS = {
  topic: "topics",
  concept: "concepts",
  entity: "entities",
  source: "sources",
} as const;
export type PageType = keyof typeof FOLDERS;
export const PAGE_TYPES = Object.keys(FOLDERS) as PageType[];

/** File systems allow 255 bytes, and a name may yet gain a number and an extension. */
const NAME_BYTES = 150;

export function isPage(path: string): boolean {
  return path.startsWith(WIKI) && path.endsWith(".md");
}

export function pagePath(type: PageType, name: string): string {
  return `${WIKI}${FOLDERS[type]}/${name}.md`;
}

export function typeOf(path: string): PageType | undefined {
  return PAGE_TYPES.find((type) => path.startsWith(`${WIKI}${FOLDERS[type]}/`));
}

/** Whether a new page may be made here. */
export function isWellPlaced(path: string): boolean {
  const type = typeOf(path);
  return type !== undefined && path === pagePath(type, fileNameFor(nameOf(path)));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1).replace(/\.md$/, "");
}

/** Turns a title, in any script, into a name that Obsidian can link to and every file system accepts. */
export function fileNameFor(title: string): string {
  const safe = title
    .normalize("NFC")
    .replace(/(?<=\p{L})#/gu, "♯")
    .replace(/:\s/g, " - ")
    .replace(/[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069\s/\\:*?"<>|#^[\]`]+/gu, " ");
  const { read } = new TextEncoder().encodeInto(safe, new Uint8Array(NAME_BYTES));
  const name = safe.slice(0, read).replace(/^[. ]+|[. ]+$/g, "") || "Untitled";
  return name.replace(/^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)/i, "$1_");
}

/** Normalises a name's case, spacing and punctuation for comparison. "Model 4.5" and "Model 45" differ. */
export function identityOf(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/(?<!\d)[\s\p{P}]|[\s\p{P}](?!\d)/gu, "");
}

/** `name`, or the first of "name 2", "name 3", … that is free. */
export function numbered(name: string, isTaken: (candidate: string) => boolean): string {
  for (let number = 1; ; number++) {
    const candidate = number === 1 ? name : `${name} ${number}`;
    if (!isTaken(candidate)) return candidate;
  }
}
