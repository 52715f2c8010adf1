/** Decides whether one invocation does the job that another failed at. */
import type { Invocation } from "./shell.ts";

/** What may come before a program without changing its job. */
const LAUNCHERS =
  /^((\w+=\S*|sudo|env|time|timeout \S+|npx|bunx|(pnpm|bundle) exec|(uv|poetry|pipenv|pdm) run|\S*python[\d.]* -m) )+/;
const SCRIPT_RUNNERS = /^(npm|pnpm|yarn|bun)( run)?(?= )/;
/** With one of these flags a program does less, so that its passing shows nothing. */
const DOES_LESS =
  /^-[hVkt]$|^-n$|^--(lf|co|last-failed|changed|shard|no-run|no-verify|no-?check|if-present|exit-zero|no-fail|lib|bins?|doc|unit|quick|smoke)\b|^-short$|help|version|dry|list|collect|skip|ignore|deselect|exclude|only|filter|grep|pattern|passWithNoTests/i;
/** The same, for a variable that is set before the program. */
const SWITCHES_OFF =
  /^\w*(skip|only|ignore|disable|dry|mock|fake|filter|grep|exclude)\w*=|^NO_(?!COLOR|PROXY)\w+=/i;
/** These flags only change how much is printed, or how soon a failure stops the run. */
const COSMETIC = /^(--|-[vqsx]+|--(verbose|quiet|silent|bail|tb|reporter|(no-)?colou?r)\b.*)$/;

/**
 * A retry names the same program and operands in the same folder. It may add flags, and drop those that `error`
 * complains of. So `make clean` is no retry of `make`, and one test file is none of the whole suite.
 */
export function isRetry(failed: Invocation, error: string, later: Invocation): boolean {
  const [before, after] = [normalise(failed.words), normalise(later.words)];
  const added = after.filter((word) => !before.includes(word));
  const dropped = before.filter((word) => !after.includes(word));
  const isRefused = (flag: string): boolean =>
    error
      .split("\n")
      .some((line) => line.includes(flag) && /unknown|unrecogni[sz]ed|invalid|unexpected/i.test(line));
  const isFlagValue = (word: string): boolean =>
    /^\d+$/.test(word) && after[after.indexOf(word) - 1]?.startsWith("-");
  const operands = (words: string[]): string =>
    words.filter((word) => !word.startsWith("-") && !added.includes(word)).join(" ");
  // A flag with a word for its value mostly picks a part of the job, as `--package=core` does.
  const doesLess = (flag: string): boolean =>
    DOES_LESS.test(flag) || (/=\D/.test(flag) && !COSMETIC.test(flag));
  return (
    failed.folder === later.folder &&
    !later.words.some((word) => SWITCHES_OFF.test(word) && !failed.words.includes(word)) &&
    operands(before) === operands(after) &&
    added.every((word) => (word.startsWith("-") ? !doesLess(word) : isFlagValue(word))) &&
    dropped.every((word) => word.startsWith("-") && (COSMETIC.test(word) || isRefused(word)))
  );
}

/** Spells `uv run python3 -m pytest` as `pytest`, and `pnpm run build` as `npm build`. */
function normalise(words: string[]): string[] {
  return words
    .join(" ")
    .replace(LAUNCHERS, "")
    .replace(/^\S*(\.bin|venv\/bin)\//, "")
    .replace(/^(python|pip)[\d.]+/, "$1")
    .replace(SCRIPT_RUNNERS, "npm")
    .split(" ");
}
