/** A random mark in a vault's git folder, by which the vault is known again after its folder has moved. */
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { writeAtomicallySync } from "../../../formats/atomic-write.ts";
import { PRIVATE } from "./layout.ts";

const identityFile = (root: string): string => join(root, PRIVATE, "identity");

export function readIdentity(root: string): string | undefined {
  const file = identityFile(root);
  return existsSync(file) ? readFileSync(file, "utf8").trim() : undefined;
}

/** Gives the vault a new identity. Returns undefined if its folder is read-only. */
export function assignIdentity(root: string): string | undefined {
  const [file, identity] = [identityFile(root), randomUUID()];
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeAtomicallySync(file, `${identity}\n`, 0o666);
    return identity;
  } catch (error) {
    if (/^(EACCES|EPERM|EROFS)$/.test((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}
