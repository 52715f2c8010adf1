/** What counts as said in a coding agent's conversation, whether a hook reports it or a transcript holds it. */
import { APPROVED_PLAN } from "../core/memory.ts";
import { excerpt } from "../core/text/phrases.ts";

/** Blocks that the agent's harness inserts in a user's message. An unclosed tag is the user's own text. */
const HARNESS_BLOCKS =
  /<(system-reminder|(?:local-)?command-[a-z]+|bash-(?:input|stdout|stderr)|[a-z-]+-hook|hook_context|task-notification|ide_[a-z_]+|bethink-[a-z]+)\b[^<>]*>[\s\S]*?<\/\1>/gi;
/** The `context` of a recall, pasted back. */
const RECALLED =
  /^\w{3} \d\d? \w{3} \d{4}\n\[(?:\d+|\d+, outdated|current)\] .*(?:\n(?:\[(?:\d+|\d+, outdated|current)\] | {2}).*)*/gm;
const HARNESS_NOTICE = /^(\[Request interrupted by user|Caveat: The messages below were generated)/;
/** An answer that only says what to do next, or that settles nothing. */
const ONLY_STEERS =
  /^(yes|no|ok|okay|proceed|continue|go ahead|skip|cancel|stop|wait|not now|later|(force[ -])?push|commit|retry|abort|revert|stash|overwrite|show|explain)\b|\b(don['’]?t (know|care|mind)|not sure|no idea|you (decide|choose|pick)|up to you)\b|\?$/i;
/** A question about the moment, whose answer says nothing of later work. */
const ABOUT_NOW =
  /\b(what (should|shall|do) (I|we) do|proceed|want me to|like me to|this time)\b|\b(now|next|first)\?|(^|[.!] )(should|shall|may|can) I (?!use\b)/i;
/** With a short answer, these keep a decision short enough to be one note. */
const LONGEST = { question: 160, meaning: 100 };

export interface Said {
  speaker: "user" | "assistant";
  text: string;
  /** Missing for an ordinary message. */
  kind?: "decision" | typeof APPROVED_PLAN;
  at?: string;
}

/** The user's answer to an agent's question. `described` is what the agent said of the chosen option. */
export function choice(asked: string, answer: string, described = ""): Said {
  // Private text goes first, since shortening could cut off its tag.
  const [question, meaning] = [ownWords(asked), ownWords(described)];
  const chosen = ownWords(answer).replace(/\s*\(recommended\)/gi, "");
  const explained = meaning ? `${chosen} (${excerpt(meaning, LONGEST.meaning)})` : chosen;
  const text = `${excerpt(question, LONGEST.question)} Chosen: ${explained}`;
  const lasts = !ONLY_STEERS.test(chosen) && !ABOUT_NOW.test(question);
  return lasts ? { speaker: "user", text, kind: "decision" } : { speaker: "user", text };
}

/** An agent wrote the plan, and the user made it theirs by approving it. */
export function approvedPlan(text: string): Said {
  return { speaker: "user", text, kind: APPROVED_PLAN };
}

/** Removes private blocks, and any text that a program inserted. */
export function ownWords(text: string): string {
  const own = withoutPrivate(text.replace(HARNESS_BLOCKS, "")).replace(RECALLED, "").trim();
  return HARNESS_NOTICE.test(own) ? "" : own;
}

/** One `<private>` may hold another, and one that is never closed hides all after it. */
function withoutPrivate(text: string): string {
  let depth = 0;
  const kept = text.split(/(<\/?private\b[^<>]*>)/i).filter((part, place) => {
    if (place % 2 === 0) return depth === 0;
    depth = Math.max(depth + (part.startsWith("</") ? -1 : 1), 0);
    return false;
  });
  return kept.join("");
}
