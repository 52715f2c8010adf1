/** Splits a shell command line into the programs that it runs, and says what its exit status and output tell of each. */
import { resolve } from "node:path";
import { type ParseEntry, parse } from "shell-quote";

/** These fail when they find nothing, show errors that are not their own, and never fix anything. */
const ONLY_LOOKS =
  /^(ls|cat|less|e?grep|rg|find|head|tail|which|type|test|\[+|diff|wc|pwd|echo|printf|true|sleep|stat|file|tree|ps|lsof|jq|awk|sort|journalctl|sed -n|git (status|diff|log|show|grep|blame)|gh \w+ (view|list)|\S+( compose)? (logs|ps)|kubectl (get|describe))( |$)/;
/** These only prepare the shell for the programs after them. */
const SETS_UP = /^(cd|pushd|popd|set|export|source|\.)$/;
const SEPARATORS = new Set(["&&", "||", ";", "&"]);
const PIPES = new Set(["|", "|&"]);

/** A program with its arguments. */
export interface Invocation {
  words: string[];
  folder: string;
}

export interface Step extends Invocation {
  /** Whether the line can exit with 0 only if this step did. */
  decidesStatus: boolean;
  /** The programs that its output is piped through. */
  filters: string[];
  /** Whether any of its output goes to a file. */
  redirected: boolean;
}

/** The steps that do work. Those that only read are left out. */
export function stepsOf(line: string, start: string): Step[] {
  const tokens = tokenise(line);
  if (!tokens) return [{ words: [line], folder: start, decidesStatus: false, filters: [], redirected: true }];
  const pipelines = splitAt(tokens, SEPARATORS).filter((each) => each.tokens.length > 0);
  const pipesKeepStatus = /\bset -\w*o pipefail\b/.test(line);
  let folder = start;
  return pipelines.flatMap((pipeline, place) => {
    const programs = splitAt(pipeline.tokens, PIPES).map((each) => withoutRedirections(each.tokens));
    const [name, target = ""] = programs[0].words;
    // A client may report the folder that the line has already changed to.
    if (/^(cd|pushd)$/.test(name) && !folder.endsWith(resolve("/", target))) folder = resolve(folder, target);
    const first = programs.findIndex(({ words }) => words.length > 0 && !ONLY_LOOKS.test(words.join(" ")));
    const isFilter = first > 0 && /^(sed|cut|tr|uniq|tee|xargs)$/.test(programs[first].words[0]);
    if (first < 0 || isFilter || SETS_UP.test(name) || pipeline.end === "&") return [];
    const filters = programs.slice(first + 1).map(({ words }) => words[0]);
    const isChained = pipelines.slice(place, -1).every(({ end }) => end === "&&");
    const alwaysRuns = pipelines[place - 1]?.end !== "||";
    const decidesStatus = isChained && alwaysRuns && (filters.length === 0 || pipesKeepStatus);
    return { ...programs[first], folder, decidesStatus, filters };
  });
}

/** Returns undefined for a line with a here-document, a loop or a condition, and for one that does not parse. */
function tokenise(line: string): ParseEntry[] | undefined {
  if (/<<|(^|[;\n&|])\s*(for|while|until|if|case) /.test(line)) return undefined;
  const oneLine = line.replace(/^\s*#.*/gm, "").replace(/(?<![\\&|])\n/g, " ; ");
  try {
    return parse(oneLine, (name) => `$${name}`);
  } catch {
    return undefined;
  }
}

function operatorOf(token: ParseEntry | undefined): string {
  return typeof token === "object" && "op" in token ? token.op : "";
}

function splitAt(tokens: ParseEntry[], operators: Set<string>): { tokens: ParseEntry[]; end?: string }[] {
  const parts: ReturnType<typeof splitAt> = [{ tokens: [] }];
  for (const token of tokens) {
    const last = parts[parts.length - 1];
    if (operators.has(operatorOf(token))) {
      last.end = operatorOf(token);
      parts.push({ tokens: [] });
    } else last.tokens.push(token);
  }
  return parts;
}

function withoutRedirections(tokens: ParseEntry[]): Pick<Step, "words" | "redirected"> {
  const redirects = (place: number): boolean => /[<>]/.test(operatorOf(tokens[place]));
  const words = tokens.flatMap((token, place) => {
    if (typeof token !== "string") return "pattern" in token ? token.pattern : [];
    return redirects(place - 1) || (/^\d$/.test(token) && redirects(place + 1)) ? [] : token;
  });
  return { words, redirected: tokens.some((token) => operatorOf(token).endsWith(">")) };
}
