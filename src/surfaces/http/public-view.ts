/** The one place that takes the server's paths and its database's address out of what a caller is sent. */

import { hexDigest } from "../../core/digest.ts";
import type { Memory } from "../../core/memory.ts";
import { STORE_SCOPE } from "../../runs/run.ts";
import type { Services } from "../../services/services.ts";

const HIDDEN = "[on the server]";

/** Matches a database's URL with the rest of its sentence's details, which may name its host and its user. */
const DATABASE = /postgres(?:ql)?:\/\/\S*[^\s.,](?:([^(\n]*?) \(.*\))?/gi;
const ROOT = String.raw`(?:file:\/\/|~|[A-Za-z]:|\\)?[\\/]`;
const PART = String.raw`[^\s"'\x60]*`;
/**
 * Matches an absolute path. A quoted one ends at its quote, and another goes on over up to two spaces to each
 * further separator. A scope's name and a route of the API may look like a path, and are left.
 */
const PATH = new RegExp(
  String.raw`(?<!scope )(["'])${ROOT}[^\n]*?\1|(?<=^|[\s(=\x60])(?!\/(?:v1\/|mcp\b|openapi\.json))${ROOT}${PART}(?:(?: [^\s/\\]+)? [^\s/\\]+[\\/]${PART})*(?<![.,:;)/\\])`,
  "g",
);
const WHOLE_PATH = new RegExp(`^${ROOT}`);

/** Operations whose results describe the server throughout. Other results do so only in `MESSAGES`. */
const ABOUT_THE_SERVER = /^(?:status|doctor|check|reembed|runs-.*)$/;
/** Fields that hold a message, or a place. */
const MESSAGES = /^(?:notices?|reason|error|origin|files)$/;
/** Fields that hold a user's own words, which may name any path. */
const CONTENT =
  /^(?:text|context|answer|question|task|trajectory|metadata|tags|thread|ref|speaker|scopes?|also)$/;
/** Operations that can quote a vault, which may hold credentials from before it was checked for them. */
const QUOTING_A_VAULT = /^(?:wiki-.*|runs-(?:show|resume))$/;

/** `store` is the store's location, which need not be an absolute path. */
export function hidePlaces(message: string, store: string): string {
  const withoutDatabase = message.replace(DATABASE, `${HIDDEN}$1`);
  const isFile = /[./\\]/.test(store) && !store.includes("://");
  return (isFile ? withoutDatabase.replaceAll(store, HIDDEN) : withoutDatabase).replace(PATH, HIDDEN);
}

/** Returns an operation's result, or one item of a streamed result, as a remote caller may see it. */
export async function publicView(
  operation: string,
  result: unknown,
  { database: { location: store }, redacts }: Services,
): Promise<unknown> {
  function hide(value: unknown, isAboutServer: boolean): unknown {
    if (typeof value === "string") {
      if (!isAboutServer) return value;
      return WHOLE_PATH.test(value) ? HIDDEN : hidePlaces(value, store);
    }
    if (value === null || typeof value !== "object") return value;
    if (Array.isArray(value)) return value.map((item) => hide(item, isAboutServer));
    const fields = Object.entries(value).map(([name, item]) => [
      name,
      CONTENT.test(name) ? item : hide(item, isAboutServer || MESSAGES.test(name)),
    ]);
    return { ...Object.fromEntries(fields), ...hideImportedPath(value) };
  }

  const { type, scope, page, text } = Object(result);
  // The store's own records say where its vaults are. The records of other scopes are exported unchanged.
  if (type === "record") return scope === STORE_SCOPE ? hide(result, true) : result;
  const shown = hide(result, ABOUT_THE_SERVER.test(operation));
  // The front matter of a source's text gives its origin.
  if (operation === "wiki-get" && page.startsWith("text/"))
    Object.assign(Object(shown), {
      text: text.replace(/^origin: ["']?(?:[A-Za-z]:)?[\\/].*/m, `origin: "${HIDDEN}"`),
    });
  if (!redacts || !QUOTING_A_VAULT.test(operation)) return shown;
  const { redactStrings } = await import("../../features/wiki/secrets/markdown.ts");
  return redactStrings(shown);
}

/** An imported note has its file's path as its `ref`. What replaces the path must stay unique, as a `ref` is. */
function hideImportedPath({ ref, metadata }: Partial<Memory>): { ref: string } | undefined {
  const file = metadata?.file;
  if (typeof ref !== "string" || typeof file !== "string" || !WHOLE_PATH.test(ref) || !ref.endsWith(file))
    return undefined;
  return { ref: `${HIDDEN} ${hexDigest(ref, 12)} ${file}` };
}
