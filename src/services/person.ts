/** The secret that tells one person from another on a shared store, even if they use the same key. */
import { randomBytes } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Config } from "./config.ts";

export type PersonSettings = Pick<Config, "person" | "file">;

/** Returns undefined if no secret is set and none has been made. */
export function findPersonSecret(settings: PersonSettings): string | undefined {
  const file = secretFile(settings);
  return settings.person ?? (existsSync(file) ? readFileSync(file, "utf8").trim() : undefined);
}

/** Makes the secret on first use. Processes that race to make it agree, because a link never replaces a file. */
export function ensurePersonSecret(settings: PersonSettings): string {
  const known = findPersonSecret(settings);
  if (known !== undefined) return known;
  const file = secretFile(settings);
  const draft = `${file}.${process.pid}`;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(draft, `${randomBytes(16).toString("hex")}\n`, { mode: 0o600 });
  try {
    linkSync(draft, file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  } finally {
    rmSync(draft);
  }
  return ensurePersonSecret(settings);
}

function secretFile({ file }: PersonSettings): string {
  return join(dirname(file), "person");
}
