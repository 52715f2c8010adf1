/** What commands share of their flags and help. A value that a parser here refuses is wrong usage. */
import { type Command, InvalidArgumentError, Option } from "commander";
import { messageOf } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { parseTime } from "../../core/time.ts";
import type { Scopes } from "../../services/default-scope.ts";

/** The flags that every command takes, before or after its name. */
export interface GlobalOptions {
  store?: string;
  scope?: string;
  embedder?: string;
  /** Only where claims are verified. */
  entailer?: string;
  json?: boolean;
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}

export function nonEmpty(value: string): string {
  if (value === "") throw new InvalidArgumentError("It must not be empty.");
  return value;
}

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, nonEmpty(value)];
}

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (value: string) => number {
  return (value) => {
    if (!/^\d+$/.test(value) || Number(value) < least) {
      throw new InvalidArgumentError(`It must be a whole number, ${least} or more.`);
    }
    if (Number(value) > most) throw new InvalidArgumentError(`It must be at most ${most}.`);
    return Number(value);
  };
}

export function share(value: string): number {
  if (/^\d*\.?\d+$/.test(value) && Number(value) <= 1) return Number(value);
  throw new InvalidArgumentError("It must be a number from 0 to 1.");
}

export const itemCount = wholeNumber(1, LIMITS.items);

/** Passed on as typed, since a bare date may stand for its whole day. */
export function time(value: string): string {
  refusing(() => parseTime(value));
  return value;
}

export function jsonObject(value: string): Record<string, unknown> {
  const parsed = refusing(() => JSON.parse(value));
  if (parsed?.constructor === Object) return parsed;
  throw new InvalidArgumentError(`It must be a JSON object, such as '{"ticket": 42}'.`);
}

function refusing<Value>(parse: () => Value): Value {
  try {
    return parse();
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}

export function addRecallOptions(command: Command): Command {
  const effort = new Option("--effort <level>", "fast: keywords; normal: adds meaning; deep: adds reranking");
  return command
    .option(
      "-n, --limit <count>",
      "at most this many memories (default: 10, or what fits --budget)",
      itemCount,
    )
    .option("--budget <tokens>", "at most this many tokens of context", wholeNumber(0))
    .addOption(effort.choices(["fast", "normal", "deep"]))
    .option("--also <scope>", "read this scope too; repeat for more", repeatable)
    .option("--now <time>", 'what "last week" and recency count from', time);
}

/** The usual scopes, and those that `--also` names. */
export function scopesToRead({ scope, also }: Scopes, named: string[] = []): Scopes {
  return { scope, also: [...new Set([...also, ...named])].filter((other) => other !== scope) };
}

export function addFilters(command: Command): Command {
  return command
    .optionsGroup("Filters:")
    .option("--since <time>", "said at or after this date or time (UTC without an offset)", time)
    .option("--until <time>", "said up to this time, or the end of this date", time)
    .option("--as-of <time>", "the versions that held then, and nothing said later", time)
    .option("--speaker <name>", "said by this speaker; repeat for any of several", repeatable)
    .option("--thread <name>", "in this thread; repeat for any of several", repeatable)
    .option("--kind <kind>", "of this kind; repeat for any of several", repeatable)
    .option("--tag <tag>", "with this tag; repeat for all of several", repeatable)
    .option("--metadata <json>", "with all these metadata values", jsonObject)
    .option("--pinned", "pinned memories only");
}

/** Options as the library takes them, but for `tags`, which is given one `--tag` at a time. */
export type Flags<Options> = Omit<Options, "tags"> & { tag?: string[] };

export function withTags<Given extends { tag?: string[] }>({
  tag,
  ...others
}: Given): Omit<Given, "tag"> & { tags?: string[] } {
  return { ...others, ...(tag && { tags: tag }) };
}
