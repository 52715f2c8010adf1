/** Reads the URL of a git remote, in the forms that git-fetch(1) lists. */

const SCHEME = /^[a-z][a-z\d+.-]*:\/\//i;
/** `[user@]host:path`. A single letter before the colon is a Windows drive. */
const SCP_LIKE = /^(?:[^/]*@)?([^/:\\]{2,}):(.*)$/;

/** Hosts that serve a repository under another name or path by SSH than by HTTPS. */
const SPELLINGS: [RegExp, string][] = [
  [/^(?:www|ssh|altssh)\.(?=[^/]+\.)/, ""],
  [/^vs-ssh\.visualstudio\.com\//, "dev.azure.com/"],
  [/^([^./]+)\.visualstudio\.com\/(?:defaultcollection\/)?/, "dev.azure.com/$1/"],
  [/^dev\.azure\.com\/v3\//, "dev.azure.com/"],
  [/\/_git\//, "/"],
  [/^([^/]+)\/scm\/(?=[^/]+\/[^/]+$)/, "$1/"],
];

export function isLocalRemote(url: string): boolean {
  return url.startsWith("file://") || !(SCHEME.test(url) || SCP_LIKE.test(url));
}

/**
 * Names a remote as `host/path` in lower case, with no credentials, port or `.git`, so that every spelling of it gives
 * the same name. Returns undefined if the URL cannot be read.
 */
export function remoteName(url: string): string | undefined {
  const whole = SCHEME.test(url) ? url : url.replace(SCP_LIKE, "ssh://$1/$2");
  if (!URL.canParse(whole)) return undefined;
  const { hostname, pathname } = new URL(whole);
  const path = pathname.split("/").filter(Boolean).join("/");
  // An @ in the path is the end of a password that had a slash in it.
  if (hostname === "" || path === "" || path.includes("@")) return undefined;
  const name = `${hostname}/${path}`.toLowerCase().replace(/\/?\.git$/, "");
  return SPELLINGS.reduce((spelled, [from, to]) => spelled.replace(from, to), name);
}
