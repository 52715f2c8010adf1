import type { Page } from "./dom.ts";

/** A page with more characters than this counts as a document, even if it is about errors or logins. */
const LONGEST_NOTICE = 1200;
const NEARLY_BLANK = 200;

/** A wall speaks to its reader, so its words open a sentence. An article that mentions them has them inside one. */
const OPENING = String.raw`(?:^(?:#+ )?|(?<!^\d{1,3})[.!?…] +)(?:please,? |we(?:.re| are) )?`;

const BOT_CHECK = anyOf(
  ...[
    "just a moment[.…]",
    "attention required!",
    "checking (your browser|if the site connection)",
    "(verify|verifying|confirm|making sure) (that )?you(.re| are) ((a )?human|not a (ro)?bot)",
    "are you a (robot|human)",
    "(our systems|we) have detected unusual traffic from",
    "(complete|solve) the (captcha|security check)( below)?( to (access|continue|proceed)|[.!]?$)",
    "pardon our interruption",
  ].map((words) => OPENING + words),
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
const LOGIN = /^(please )?(log|sign)[ -]?(in|on) (to|with) |\b(log|sign)[ -]?(in|on)( page| required)?\W*$/i;
const LOGIN_FIELD =
  "input[type=password], form input[type=email], form input[name*=user], form input[name*=login]";
/** A wall withholds the page itself. "Sign in to view your payslips" is about something else. */
const THIS_PAGE = "(this|the( full| whole| rest of (the|this))?) (article|story|page|post|content|document)";
const PAYWALL = anyOf(
  String.raw`${OPENING}(you (must|need to|have to) (be )?)?(log(ged)? ?in|sign(ed)? in|subscribe|register)( now| or [\w ]{1,25})? to ` +
    String.raw`((continue|keep) reading|(continue|read more|read on)[.!…]*$|(read|view|see|access|unlock) ${THIS_PAGE}\b)`,
);
const NEEDS_SCRIPTS = /(enable|turn on|requires?) javascript|javascript is (disabled|required)/i;

/** Describes a page that blocks the requested document, such as a login wall. `text` is its content. */
export function wallOf(page: Page, text: string, hasScripts: boolean): string | undefined {
  if (text.length > LONGEST_NOTICE) return undefined;
  const headings = [page.title, page.querySelector("h1")?.textContent ?? ""]
    .flatMap((heading) => heading.split(/\s[|·–—-]\s/))
    .map((heading) => heading.trim());
  const isNearlyBlank = text.length < NEARLY_BLANK;
  const asksToLogIn =
    (headings.some((heading) => LOGIN.test(heading) && !/^how\b/i.test(heading)) &&
      page.querySelector(isNearlyBlank ? "form" : LOGIN_FIELD)) ||
    (isNearlyBlank && page.querySelector("input[type=password]"));

  if (BOT_CHECK.test(`${page.title}\n${text}`)) return "a bot check";
  if (headings.some((heading) => ERROR.test(heading))) return "an error page";
  if (asksToLogIn || PAYWALL.test(text)) return "a login wall";
  const isShell = hasScripts && isNearlyBlank && (/^(loading\W*)?$/i.test(text) || NEEDS_SCRIPTS.test(text));
  return isShell ? "a page that needs JavaScript" : undefined;
}

function anyOf(...patterns: string[]): RegExp {
  return new RegExp(patterns.join("|"), "im");
}
