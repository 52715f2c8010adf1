import { scratchStore } from "./store.ts";

/** A store with the default embedder. */
export function storeByMeaning(options = {}) {
  return scratchStore({ embedder: undefined, ...options });
}

/** Stores one conversation on a day of 2026, such as "03-02", in which the user and the assistant take turns. */
export async function converse(scope, day, ...turns) {
  const ids = [];
  for (const [place, text] of turns.entries()) {
    const speaker = place % 2 === 0 ? "user" : "assistant";
    const at = new Date(Date.parse(`2026-${day}T10:00Z`) + place * 60_000);
    ids.push((await scope.remember(text, { kind: "message", speaker, thread: day, at })).id);
  }
  return ids;
}

/** Routine work on a web shop, none of which matters later. */
export async function routineWork(scope) {
  await converse(
    scope,
    "01-05",
    "Make the checkout button blue",
    "I changed the button colour to blue.",
    "Now fix the typo in the footer",
    "Fixed: it says Contact now.",
    "Rename getUsr to getUser",
    "Renamed it in four files.",
  );
  await converse(
    scope,
    "01-12",
    "Why is the cart test red?",
    "The fixture had no price. It passes now.",
    "Add a spinner to the search page",
    "Added a spinner that shows after 200 ms.",
    "Bump the patch version",
    "The version is 1.4.3.",
  );
}

/** Passing chat, none of which matters later. */
export async function idleChat(scope) {
  await converse(
    scope,
    "01-06",
    "How long do I boil an egg?",
    "Seven minutes for a jammy yolk.",
    "What is the capital of Peru?",
    "Lima.",
    "Tell me a joke about penguins",
    "Why don't penguins fly? They aren't tall enough to be pilots.",
  );
  await converse(
    scope,
    "01-13",
    "Convert 5 miles to kilometres",
    "About 8 kilometres.",
    "How do you spell necessary?",
    "With one c and two s.",
  );
}

export const textsOf = (items) => items.map(({ text }) => text);
