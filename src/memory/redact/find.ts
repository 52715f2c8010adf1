import { createPacer } from "../../core/pace.ts";
import { findCards, MAY_HOLD_CARD } from "./cards.ts";
import { findCarried, MAY_CARRY_SECRET } from "./carried.ts";
import { findByFormat, MAY_HOLD_CREDENTIAL } from "./formats.ts";
import { findByLabel } from "./labelled.ts";
import { MAY_HOLD_LABEL } from "./labels.ts";
import type { SecretMatch } from "./match.ts";
import { findByPosition, MAY_HOLD_PASSWORD } from "./positional.ts";

/**
 * A long text is searched a window at a time. That keeps the time linear whatever a rule does, and lets other
 * requests be served in between.
 */
const WINDOW = 8_192;
/** How much a window takes in on each side, for the label before a secret and for the rest of the secret. */
const BEFORE = 512;
const AFTER = 1_024;
/** The margin after a window that may end inside a private key or another long secret. */
const FAR_AFTER = 24_576;

/** Each finder runs only on a text that passes its quick test. */
const FINDERS = [
  { test: MAY_CARRY_SECRET, find: findCarried },
  { test: MAY_HOLD_CARD, find: findCards },
  { test: MAY_HOLD_LABEL, find: findByLabel },
  { test: MAY_HOLD_PASSWORD, find: findByPosition },
];

/** False for most short messages, which then need no search. */
export function mayHoldSecret(text: string): boolean {
  if (text.length < "pw=abcd".length) return false;
  return (
    text.length > WINDOW || MAY_HOLD_CREDENTIAL.test(text) || FINDERS.some(({ test }) => test.test(text))
  );
}

/** Every secret in a text. The matches may overlap, and those of a known format come first. */
export async function findSecrets(text: string): Promise<SecretMatch[]> {
  if (text.length <= WINDOW) return findInWindow(text);
  const pace = createPacer();
  const found: SecretMatch[] = [];
  for (let start = 0; start < text.length; start += WINDOW) {
    const [from, end] = [Math.max(0, start - BEFORE), start + WINDOW];
    const mayGoOn =
      text.slice(from, end + AFTER).includes("-----BEGIN") || !/\s/.test(text.slice(end, end + AFTER));
    for (const match of await findInWindow(text.slice(from, end + (mayGoOn ? FAR_AFTER : AFTER)), pace)) {
      const [first, last] = [from + match.start, from + match.end];
      // The rows of a table may start in the margin, where the next window would not see their heading.
      const isOwn = first >= start && (first < end || last < end + AFTER / 2);
      if (isOwn) found.push({ rule: match.rule, start: first, end: last });
    }
  }
  return found;
}

/** Each finder yields what it found at each place that it examined, so that no step is long. */
async function findInWindow(text: string, pace?: () => Promise<void>): Promise<SecretMatch[]> {
  const found = MAY_HOLD_CREDENTIAL.test(text) ? await findByFormat(text) : [];
  for (const { test, find } of FINDERS) {
    if (!test.test(text)) continue;
    for (const matches of find(text)) {
      found.push(...matches);
      if (pace) await pace();
    }
    if (pace) await pace();
  }
  return found;
}
