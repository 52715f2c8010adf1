/** On a store that a team shares, each person has a private part of any scope. It is a scope of its own. */
import { hexDigest } from "./digest.ts";

const ID_LENGTH = 16;
const PRIVATE_SCOPE = new RegExp(`^(?<parent>.+)/private/(?<person>[0-9a-f]{${ID_LENGTH}})$`, "s");

/** The id by which scope names refer to a person. It does not reveal their secret. */
export function personId(secret: string): string {
  return hexDigest(`person ${secret}`, ID_LENGTH);
}

export function privateScope(parent: string, person: string): string {
  return `${parent}/private/${person}`;
}

/** Returns undefined for a scope that is not private. */
export function parsePrivateScope(scope: string): { parent: string; person: string } | undefined {
  return PRIVATE_SCOPE.exec(scope)?.groups as { parent: string; person: string } | undefined;
}

/** The scope that a private one is part of. Any other scope is returned as it is. */
export function publicScope(scope: string): string {
  return parsePrivateScope(scope)?.parent ?? scope;
}
