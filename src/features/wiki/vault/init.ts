import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { BethinkError, messageOf } from "../../../core/errors.ts";
import { Git } from "./git.ts";
import { FOLDERS, FORMAT, INBOX, INDEX, INSTRUCTIONS, LEDGER, LOG, RAW, STAMP, WIKI } from "./layout.ts";
import { isVault, Vault } from "./vault.ts";

const FIRST_INSTRUCTIONS = `# Instructions

The writer reads this file before each batch. Say here what the wiki is for, who reads it, and how its pages should look.

- Write for a reader who is new to the subject, in the language of the source.
- Give the main points of each source, under headings.
- Give a page of its own to each person, organisation, product or idea that a source says much about.
- Add to a page that exists, rather than begin a second on the same subject.
`;

const FILES = {
  ".gitattributes": "* -text\n",
  ".gitignore": ".obsidian/workspace*.json\n.trash/\n.DS_Store\nThumbs.db\n",
  [INSTRUCTIONS]: FIRST_INSTRUCTIONS,
  [INDEX]: "# Index\n",
  [LOG]: "# Log\n\n",
  [LEDGER]: "",
  [`${RAW}.gitkeep`]: "",
  [`${INBOX}.gitkeep`]: "",
  ...Object.fromEntries(Object.values(FOLDERS).map((folder) => [`${WIKI}${folder}/.gitkeep`, ""])),
};

/** Makes a folder a vault, and leaves what it holds as it is. It is safe to do twice. */
export async function initVault(folder: string): Promise<{ vault: Vault; created: boolean }> {
  if (isVault(folder)) return { vault: new Vault(folder), created: false };
  const missing = Object.entries(FILES).filter(([path]) => !existsSync(join(folder, path)));
  try {
    for (const [path, text] of missing) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    }
  } catch (cause) {
    throw new BethinkError("invalid", `Cannot make a vault in ${folder}: ${messageOf(cause)}`, { cause });
  }
  const git = new Git(folder);
  await git.run(["init", "--quiet", "--initial-branch=main", "--template="]);
  if (!existsSync(join(folder, STAMP)))
    writeFileSync(join(folder, STAMP), `${JSON.stringify({ format: FORMAT })}\n`);
  const paths = [STAMP, ...Object.keys(FILES)];
  await git.run(["add", "--force", "--", ...paths]);
  await git.run(["commit", "--quiet", "-m", "Make the vault", "--", ...paths]);
  return { vault: new Vault(folder), created: true };
}
