import { randomBytes } from "node:crypto";
import { hexDigest, newId } from "../../core/digest.ts";
import type { Timestamp } from "../../core/memory.ts";
import { localTimestamp } from "../../core/time.ts";
import type { Access, Reach } from "../../operations/caller.ts";
import { STORE_SCOPE } from "../../runs/run.ts";
import type { Database } from "../../store/database.ts";
import type { Records } from "../../store/records.ts";

const KEYS = { scope: STORE_SCOPE, collection: "keys" };

export interface Grant extends Reach {
  name: string;
  access: Access;
}

/** All that is kept of a key, under the hash of its secret. */
export interface Key extends Grant {
  id: string;
  createdAt: Timestamp;
  revokedAt: Timestamp | null;
}

export interface NewKey extends Key {
  /** The secret, which cannot be shown again. */
  key: string;
}

export function newKey(grant: Grant): NewKey {
  const key = `bethink_${randomBytes(32).toString("base64url")}`;
  return { id: newId(), ...grant, createdAt: localTimestamp(Date.now()), revokedAt: null, key };
}

/** A secret has 256 random bits, so a fast hash is as safe as a slow one. */
export function hashOf(secret: string): string {
  return hexDigest(secret, 64);
}

export async function saveKey(records: Records, made: NewKey): Promise<NewKey> {
  const { key: secret, ...kept } = made;
  await records.put(KEYS, hashOf(secret), kept);
  return made;
}

export async function allKeys(records: Records): Promise<Key[]> {
  return (await records.list<Key>(KEYS)).map(({ value }) => value);
}

/** Resolves to undefined if no key has this id among those that `may` allows. */
export async function revoke(
  records: Records,
  id: string,
  may: (key: Key) => boolean,
): Promise<Key | undefined> {
  const found = (await records.list<Key>(KEYS)).find(({ value }) => value.id === id && may(value));
  if (!found) return undefined;
  const revoked = { ...found.value, revokedAt: found.value.revokedAt ?? localTimestamp(Date.now()) };
  await records.put(KEYS, found.key, revoked);
  return revoked;
}

/** Reads a store's revoked keys, and gives the work that revokes them in the store that replaces it. */
export async function carryRevocations(before: Records): Promise<(after: Records) => Promise<number>> {
  const revoked = (await before.list<Key>(KEYS)).filter(({ value }) => value.revokedAt !== null);
  return async (after) => {
    let revived = 0;
    for (const { key, value } of revoked) {
      if ((await after.get<Key>(KEYS, key))?.revokedAt === null) revived++;
      await after.put(KEYS, key, value);
    }
    return revived;
  };
}

export async function keyWithSecret(database: Database, secret: string): Promise<Key | undefined> {
  const key = await database.read(({ records }) => records.get<Key>(KEYS, hashOf(secret)));
  return key?.revokedAt === null ? key : undefined;
}

export const OWNER_GRANT: Grant = { name: "owner", access: "admin", scopes: [], prefixes: [""] };

/** Makes the owner's key, if the store has never had one. */
export function firstKey(database: Database): Promise<NewKey | undefined> {
  return database.write([STORE_SCOPE], async ({ records }) =>
    (await records.collections(KEYS)).length === 0 ? saveKey(records, newKey(OWNER_GRANT)) : undefined,
  );
}
