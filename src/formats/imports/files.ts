import { createReadStream, readdirSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { BethinkError } from "../../core/errors.ts";
import { Archives, ZIP } from "./archives.ts";
import { IGNORED, type ImportedFile } from "./imported-file.ts";

export type { ImportedFile };

/** Calls `use` with the files of a folder, of a zip archive, or with the one file. */
export async function* withMembers<Result>(
  path: string,
  use: (members: ImportedFile[], isCollection: boolean) => AsyncIterable<Result>,
): AsyncGenerator<Result> {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) throw new BethinkError("not_found", `Cannot read ${path}: there is no such file or folder.`);
  if (!found.isDirectory() && !ZIP.test(path)) return yield* use([onDisk(path)], false);
  const archives = new Archives();
  try {
    const members = found.isDirectory()
      ? await archives.expand(filesIn(path).map(onDisk))
      : await archives.open(path, { name: basename(path), id: resolve(path) });
    yield* use(members, true);
  } finally {
    archives.close();
  }
}

/** Links are not followed, so a folder yields only what lies in it. */
function filesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !IGNORED.test(name))
    .flatMap((each) =>
      each.isDirectory() ? filesIn(join(folder, each.name)) : each.isFile() ? join(folder, each.name) : [],
    )
    .sort();
}

function onDisk(path: string): ImportedFile {
  return {
    name: path,
    id: resolve(path),
    modified: statSync(path).mtime,
    bytes: () => createReadStream(path),
  };
}
