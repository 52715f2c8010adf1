import { termsOf } from "../core/text/analyse.ts";

/** The speakers of chat logs. They are not names: "user table" is not a question about the user. */
const USER = /^(?:user|human)$/i;
const MACHINE = /^(?:assistant|ai|model|system|tool)$/i;

export type Names = Map<string | null, string[]>;

export function isMachine(speaker: string | null): boolean {
  return MACHINE.test(speaker ?? "");
}

export function isUser(speaker: string | null): boolean {
  return USER.test(speaker ?? "");
}

/** The terms by which a query can name a speaker. */
export function nameTerms(speaker: string | null): string[] {
  return speaker === null || isUser(speaker) || isMachine(speaker) ? [] : termsOf(speaker);
}

/** The terms of each speaker's name. */
export function namesIn(entries: { speaker: string | null }[]): Names {
  const speakers = [...new Set(entries.map(({ speaker }) => speaker))];
  return new Map(speakers.map((speaker) => [speaker, nameTerms(speaker)]));
}

/**
 * Between two people, a name is mostly how the other is addressed: it says whose words to look at, and not what
 * they are about. In a group, people speak of one another.
 */
export function isDialogue(names: Names): boolean {
  return [...names.values()].filter((terms) => terms.length > 0).length <= 2;
}

/** Rewrites "Ana's dog" as "my dog". Otherwise an embedder would match every "Thanks, Ana!" on the name. */
export function inFirstPerson(text: string, names: Names): string {
  const terms = new Set([...names.values()].flat());
  return text.replace(/[^\s.,;:!?"()]+/g, (word) => {
    const isName = word !== word.toLowerCase() && terms.has(termsOf(word).join(" "));
    if (!isName) return word;
    return /['’]s$/.test(word) ? "my" : "I";
  });
}
