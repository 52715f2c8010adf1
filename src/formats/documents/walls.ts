import type { Page } from "./dom.ts";

/** A page with more characters than this counts as a document, even if it is about errors or logins. */
const LONGEST_NOTICE = 1200;
const NEARLY_BLANK = 200;

const BOT_CHECK = anyOf(
  "just a moment[.…]",
  "attention required!",
  "checking (your browser|if the site connection)",
  "(verify|verifying|confirm|making sure) (that )?you(.re| are) ((a )?human|not a (ro)?bot)",
  "are you a (robot|human)",
  "unusual traffic from",
  "(complete|solve) the (captcha|security check)",
  "pardon our interruption",
);
const ERROR = anyOf(
  String.raw`^(error|404)$|^(http )?(error|status)\W*[45]\d\d\b|^[45]\d\d\W+error\b`,
  String.raw`^(oops\W+|sorry\W+)?([45]\d\d\W+)?(${[
    "((page|file) )?not found",
    "(this |that )?page (does not exist|doesn.t exist|(could not|cannot|can.t) be found)",
    "forbidden|access denied|unauthorized|bad (gateway|request)|too many requests|gateway time-?out",
    "(internal )?server error|service (temporarily )?unavailable|something went wrong",
  ].join("|")})[.!]?$`,
);
const LOGIN = /\b(log|sign) ?(in|on)\b/i;
const PAYWALL = /\b(log ?in|sign in|subscribe) to (continue|read|view|see|keep reading)/i;
const NEEDS_SCRIPTS = /(enable|turn on|requires?) javascript|javascript is (disabled|required)/i;

/** Describes a page that blocks the requested document, such as a login wall. `text` is its content. */
export function wallOf(page: Page, text: string, hasScripts: boolean): string | undefined {
  if (text.length > LONGEST_NOTICE) return undefined;
  const headings = [page.title, page.querySelector("h1")?.textContent ?? ""]
    .flatMap((heading) => heading.split(/\s[|·–—-]\s/))
    .map((heading) => heading.trim());
  const isNearlyBlank = text.length < NEARLY_BLANK;
  const asksToLogIn =
    (headings.some((heading) => LOGIN.test(heading)) && page.querySelector("form")) ||
    (isNearlyBlank && page.querySelector("input[type=password]"));

  if (BOT_CHECK.test(`${page.title} ${text}`)) return "a bot check";
  if (headings.some((heading) => ERROR.test(heading))) return "an error page";
  if (asksToLogIn || PAYWALL.test(text)) return "a login wall";
  const isShell = hasScripts && isNearlyBlank && (/^(loading\W*)?$/i.test(text) || NEEDS_SCRIPTS.test(text));
  return isShell ? "a page that needs JavaScript" : undefined;
}

function anyOf(...patterns: string[]): RegExp {
  return new RegExp(patterns.join("|"), "i");
}
