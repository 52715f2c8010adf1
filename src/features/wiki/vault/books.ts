/** Maintains the vault's index and log. Lines that a person added to either are left alone. */
import { localTimestamp } from "../../../core/time.ts";
import { asText, linksIn, linkTo } from "../pages/inline.ts";
import { FOLDERS, INDEX, LOG, nameOf, PAGE_TYPES, typeOf } from "./layout.ts";
import type { Source, VaultState } from "./state.ts";

/** Adds the pages that exist to the index, and removes the entries of those that do not. */
export async function updateIndex({ files }: VaultState, pages: string[]): Promise<void> {
  let index = await files.read(INDEX);
  for (const page of pages) {
    if (!files.has(page)) index = index.replace(`${entryFor(page)}\n`, "");
    else if (!isListed(index, page)) index = withEntry(index, page);
  }
  files.write(INDEX, index);
}

export function isListed(index: string, page: string): boolean {
  if (index.includes(linkTo(page))) return true;
  const names = [page.replace(/\.md$/, ""), nameOf(page)];
  const isNamed = (line: string): boolean => linksIn(line).some(({ target }) => names.includes(target));
  return (
    index.includes(nameOf(page)) &&
    index.split("\n").some((line) => line.includes(nameOf(page)) && isNamed(line))
  );
}

/** Adds a line for each source. A line names the source's key, by which a purge finds it. */
export async function appendToLog(
  { files }: VaultState,
  did: string,
  sources: Source[],
  date = today(),
): Promise<void> {
  const before = (await files.bytes(LOG)) ?? Buffer.alloc(0);
  const lines = sources.map(({ key, title }) => `- ${date} ${did} ${asText(title)} (${key})\n`);
  const gap = before.length > 0 && before.at(-1) !== 0x0a ? "\n" : "";
  files.write(LOG, Buffer.concat([before, Buffer.from(gap + lines.join(""))]));
}

/** Builds a commit message. A source's title appears only on a line with its key, for a purge to find. */
export function messageFor(did: string, sources: Source[]): string {
  const lines = sources.map(({ key, title }) => `${title} (${key})`);
  return lines.length === 1 ? `${did} ${lines[0]}` : `${did} ${lines.length} sources\n\n${lines.join("\n")}`;
}

export function today(): string {
  return localTimestamp(Date.now()).slice(0, 10);
}

function entryFor(page: string): string {
  return `- ${linkTo(page)}`;
}

/** Inserts a page's entry under the heading of its type, in alphabetical order. */
function withEntry(index: string, page: string): string {
  const folder = FOLDERS[typeOf(page) ?? PAGE_TYPES[0]];
  const heading = `\n## ${folder[0].toUpperCase()}${folder.slice(1)}\n\n`;
  const entry = `${entryFor(page)}\n`;
  if (!index.includes(heading)) return `${index.trimEnd()}\n${heading}${entry}`;
  const whole = index.endsWith("\n") ? index : `${index}\n`;
  const sortKey = entry.toLowerCase();
  let place = whole.indexOf(heading) + heading.length;
  while (whole.startsWith("- ", place)) {
    const next = whole.indexOf("\n", place) + 1;
    if (whole.slice(place, next).toLowerCase() > sortKey) break;
    place = next;
  }
  return whole.slice(0, place) + entry + whole.slice(place);
}
