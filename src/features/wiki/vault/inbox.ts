/** Notes for the vault's owner, one file each. */
import { BethinkError } from "../../../core/errors.ts";
import { fieldsOf, splitPage, withFields } from "../pages/front-matter.ts";
import { asText, plain } from "../pages/inline.ts";
import { fileNameFor, INBOX, nameOf, numbered } from "./layout.ts";
import type { VaultState } from "./state.ts";
import type { Vault } from "./vault.ts";

export const WRITERS_KINDS = ["contradiction", "doubt", "proposal"] as const;

export interface InboxNote {
  kind: (typeof WRITERS_KINDS)[number] | "held";
  title: string;
  text: string;
  date: string;
  /** The batch that raised it, and the keys of that batch's sources. */
  batch: string;
  sources: string[];
}

export interface InboxItem extends Omit<Partial<InboxNote>, "kind"> {
  id: string;
  kind: string;
  title: string;
  text: string;
}

export function raise(
  { files }: VaultState,
  { text, ...fields }: InboxNote,
  name = `${fields.date} ${fields.title}`,
): void {
  const taken = new Set(files.under(INBOX).map((path) => nameOf(path).toLowerCase()));
  const id = numbered(fileNameFor(name), (each) => taken.has(each.toLowerCase()));
  files.write(notePath(id), withFields(`${text.split("\n").map(asText).join("\n")}\n`, fields));
}

export function notePath(id: string): string {
  return `${INBOX}${id}.md`;
}

/** Lists the notes in the inbox, including any that a person put there. */
export async function listInbox(vault: Vault): Promise<InboxItem[]> {
  const files = await vault.workingFiles([INBOX]);
  const notes = await files.readAll(files.under(INBOX).filter((path) => path === notePath(nameOf(path))));
  return [...notes].map(([path, note]) => {
    const {
      kind = "note",
      title = nameOf(path),
      date,
      batch,
      sources,
    } = fieldsOf(note) as Partial<InboxNote>;
    const text = plain(splitPage(note).body);
    return { id: nameOf(path), kind: String(kind), title: String(title), text, date, batch, sources };
  });
}

/** Deletes a note from the inbox. It stays in git's history. */
export function resolveNote(vault: Vault, id: string): Promise<void> {
  return vault.edit(async (vaultState) => {
    if (!vaultState.files.has(notePath(id))) {
      throw new BethinkError(
        "not_found",
        `The inbox has no note ${JSON.stringify(id)}. \`bethink wiki inbox\` lists them.`,
      );
    }
    vaultState.files.delete(notePath(id));
    await vault.land(vaultState, "Resolve a note in the inbox");
  });
}
